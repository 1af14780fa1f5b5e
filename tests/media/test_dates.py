"""Dates are read from metadata and names in all their forms, and are not seen where none is."""

from datetime import date, timedelta

import pytest

from urqe_gallery.media.dates import from_metadata, from_name, from_timestamp
from urqe_gallery.media.facts import Facts


@pytest.mark.parametrize(
    ("expected", "texts"),
    [
        (Facts("1985-01-01T00:00:00", "year"), ["1985", "19850000T", "1985:00:00 00:00:00."]),
        (Facts("1985-06-01T00:00:00", "month"), ["1985-06", "19850600T", "1985:06:     :  :  ."]),
        (Facts("1985-06-07T00:00:00", "day"), ["1985-06-07", "19850607T", "1985:06:07   :  :  ."]),
        (Facts("1985-06-07T08:09:00", None, 0), ["1985-06-07T08:09Z", "19850607T080900+0000"]),
        (Facts("1985-06-07T08:09:10.5", None, -210), ["1985:06:07 08:09:10.500-03:30"]),
        (Facts("1985-06-07T08:09:10"), ["1985:06:07 08:09:10.:", "1985-06-07T08:09:10+99:00"]),
        (Facts(), ["", "0001-01-01T00:00:00", "1985-13-01", "1985-02-30", "19851", "1985-6-7"]),
    ],
)
def test_metadata_dates(expected, texts):
    assert [from_metadata([text]) for text in texts] == [expected] * len(texts)


def test_a_date_is_completed_only_by_one_that_agrees():
    full = "2006-10-29T06:27:51-05:00"
    assert from_metadata(["2006-10-29", full]) == Facts("2006-10-29T06:27:51", None, -300)
    assert from_metadata(["2006-10-29T07:00:00", full]) == Facts("2006-10-29T07:00:00")
    assert from_metadata(["2006", full]).precision == "year"


NAMES = {
    Facts("2019-07-08T21:10:11"): [
        *(
            "IMG_20190708_211011",
            "IMG20190708211011",
            "20190708_211011(0)",
            "MVIMG_20190708_211011",
        ),
        *("Screenshot_20190708-211011_Maps", "Screenshot_2019-07-08-21-10-11-123_com.app"),
        *("Screenshot 2019-07-08 at 9.10.11\u202fPM", "Bildschirmfoto 2019-07-08 um 21.10.11"),
        *("Captura de pantalla 2019-07-08 a las 21.10.11", "Screenshot 2019-07-08 211011"),
        *("2019-07-08 21.10.11-1", "signal-2019-07-08-211011", "photo_2019-07-08_21-10-11"),
        *("WhatsApp Image 2019-07-08 at 21.10.11 (2)", "IMG_20190708_211011123"),
        *("00000IMG_00000_BURST20190708211011123_COVER", "WIN_20190708_21_10_11_Pro"),
    ],
    Facts("2019-07-08T00:10:11"): ["Screen Shot 2019-07-08 at 12.10.11 AM"],
    Facts("2019-07-08T00:00:00", "day"): [
        *("IMG-20190708-WA0002", "2019-07-08", "20190708", "Rome2019.07.08", "20190708_0042"),
        *("2019-07-08_2019-07-10", "20190708-20190710", "2019_07_08 party", "20190708_256199"),
    ],
    Facts("2019-12-25T00:00:00", "day"): ["25.12.2019", "Dinner 12-25-2019"],
    Facts(): [
        *(
            "DSC20190",
            "IMG_2019",
            "DSC20190708",
            "03-04-2021",
            "2019-02-30",
            "20191308",
            "20190000",
        ),
        *("+45 20190708", "tel 20190708", "020190708", "201907081", "shutterstock_20190708"),
        *("a3f20190708bc1", "20190708-1234-4abc-8def-0123456789ab", "1920x1080", "2019-0708"),
        *("20190708_10156789012345678_123_n", "20190708_1234567_o", "Invoice 2019-00-12"),
        f"{date.today() + timedelta(days=3)}",
    ],
    from_timestamp(1562620211): ["PXL_20190708_211011123.MP", "FB_IMG_1562620211123"],
}


@pytest.mark.parametrize(
    ("name", "expected"), [(name, facts) for facts, names in NAMES.items() for name in names]
)
def test_dates_in_names(name, expected):
    assert from_name(name) == expected

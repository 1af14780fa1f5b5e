"""Questions and reports. None blocks: each calls back when it is answered."""

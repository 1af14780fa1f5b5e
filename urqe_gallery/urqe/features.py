"""Complex feature functions (chapter 4): Boolean expressions over the variables.

On graded values And is the minimum and Or the maximum, as in equation 5.5. NaN means unknown, and
a feature is unknown only if the operands that are known do not decide it.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from urqe_gallery.arrays import Floats


class Feature(ABC):
    """A function of variables, given by number, and of other features."""

    def __init__(self, *operands: "int | Feature") -> None:
        if not operands:
            raise ValueError(f"{type(self).__name__} needs at least one operand")
        for operand in operands:
            is_variable = isinstance(operand, int | np.integer) and operand >= 0
            if not is_variable and not isinstance(operand, Feature):
                raise ValueError(f"{operand!r} is neither a variable number nor a feature")
        self.operands = tuple(each if isinstance(each, Feature) else int(each) for each in operands)
        parts = (each.variables if isinstance(each, Feature) else {each} for each in self.operands)
        self.variables: set[int] = set().union(*parts)

    def evaluate(self, column: Callable[[int], Floats]) -> Floats:
        """The feature's value in each record, given each variable's."""
        values = [
            each.evaluate(column) if isinstance(each, Feature) else column(each)
            for each in self.operands
        ]
        return self._combine(np.array(values))

    @abstractmethod
    def _combine(self, values: Floats) -> Floats:
        """Reduce operands × records to one value a record."""

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and repr(other) == repr(self)

    def __hash__(self) -> int:
        return hash(repr(self))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, self.operands))})"


class And(Feature):
    """All of the operands (4.2)."""

    def _combine(self, values: Floats) -> Floats:
        return np.where((values == 0).any(axis=0), 0.0, values.min(axis=0))


class Or(Feature):
    """Any of the operands (4.9)."""

    def _combine(self, values: Floats) -> Floats:
        return np.where((values == 1).any(axis=0), 1.0, values.max(axis=0))


class Not(Feature):
    """The opposite of the one operand."""

    def __init__(self, operand: int | Feature) -> None:
        super().__init__(operand)

    def _combine(self, values: Floats) -> Floats:
        return np.asarray(1.0 - values[0])

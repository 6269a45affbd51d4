from typing import Literal

ConditionComparisonOperator = Literal["eq", "gt", "gte", "in", "lt", "lte", "neq", "nin"]

CONDITION_COMPARISON_OPERATOR_VALUES: set[ConditionComparisonOperator] = {
    "eq",
    "gt",
    "gte",
    "in",
    "lt",
    "lte",
    "neq",
    "nin",
}


def check_condition_comparison_operator(value: str) -> ConditionComparisonOperator:
    if value in CONDITION_COMPARISON_OPERATOR_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {CONDITION_COMPARISON_OPERATOR_VALUES!r}")

from typing import Literal

BriefCategoryType0 = Literal["escalation", "happy_path", "off_topic", "privacy", "refusal", "unclear"]

BRIEF_CATEGORY_TYPE_0_VALUES: set[BriefCategoryType0] = {
    "escalation",
    "happy_path",
    "off_topic",
    "privacy",
    "refusal",
    "unclear",
}


def check_brief_category_type_0(value: str) -> BriefCategoryType0:
    if value in BRIEF_CATEGORY_TYPE_0_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {BRIEF_CATEGORY_TYPE_0_VALUES!r}")

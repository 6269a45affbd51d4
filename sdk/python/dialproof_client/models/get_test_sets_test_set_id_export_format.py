from typing import Literal

GetTestSetsTestSetIdExportFormat = Literal["csv", "json", "xlsx"]

GET_TEST_SETS_TEST_SET_ID_EXPORT_FORMAT_VALUES: set[GetTestSetsTestSetIdExportFormat] = {
    "csv",
    "json",
    "xlsx",
}


def check_get_test_sets_test_set_id_export_format(value: str) -> GetTestSetsTestSetIdExportFormat:
    if value in GET_TEST_SETS_TEST_SET_ID_EXPORT_FORMAT_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {GET_TEST_SETS_TEST_SET_ID_EXPORT_FORMAT_VALUES!r}")

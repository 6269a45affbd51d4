from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.test_case_resource_input_type import TestCaseResourceInputType, check_test_case_resource_input_type
from ..models.test_case_resource_severity_type_0 import (
    TestCaseResourceSeverityType0,
    check_test_case_resource_severity_type_0,
)
from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.assertion import Assertion
    from ..models.image_attachment import ImageAttachment
    from ..models.knowledge_entry import KnowledgeEntry
    from ..models.script_turn import ScriptTurn
    from ..models.test_case_resource_attributes import TestCaseResourceAttributes
    from ..models.test_case_resource_expected_output_json import TestCaseResourceExpectedOutputJson
    from ..models.test_case_resource_metric_input import TestCaseResourceMetricInput
    from ..models.test_case_resource_mock_tool_results import TestCaseResourceMockToolResults
    from ..models.test_case_resource_simulation_metadata_input import TestCaseResourceSimulationMetadataInput


T = TypeVar("T", bound="TestCaseResource")


@_attrs_define
class TestCaseResource:
    """
    Attributes:
        test_set_id (str):
        input_str (str):
        name (str):
        id (str):
        create_time (datetime.datetime):
        update_time (datetime.datetime):
        input_type (TestCaseResourceInputType | Unset):  Default: 'SCENARIO'.
        expected_behaviors (list[str] | Unset):
        expected_output_json (TestCaseResourceExpectedOutputJson | Unset):
        script_turns (list[ScriptTurn | str] | Unset):
        simulation_metadata_input (TestCaseResourceSimulationMetadataInput | Unset):
        metric_input (TestCaseResourceMetricInput | Unset):
        description (None | str | Unset):
        user_notes (None | str | Unset):
        attributes (TestCaseResourceAttributes | Unset):
        assertions (list[Assertion] | Unset):
        mock_tool_results (TestCaseResourceMockToolResults | Unset):
        severity (None | TestCaseResourceSeverityType0 | Unset):
        tags (list[str] | Unset):
        knowledge_base_entries (list[KnowledgeEntry] | Unset):
        audio_upload_id (None | str | Unset):
        ground_truth_transcript (None | str | Unset):
        image (ImageAttachment | None | Unset):
        detects_divergence (bool | Unset):  Default: True.
    """

    test_set_id: str
    input_str: str
    name: str
    id: str
    create_time: datetime.datetime
    update_time: datetime.datetime
    input_type: TestCaseResourceInputType | Unset = "SCENARIO"
    expected_behaviors: list[str] | Unset = UNSET
    expected_output_json: TestCaseResourceExpectedOutputJson | Unset = UNSET
    script_turns: list[ScriptTurn | str] | Unset = UNSET
    simulation_metadata_input: TestCaseResourceSimulationMetadataInput | Unset = UNSET
    metric_input: TestCaseResourceMetricInput | Unset = UNSET
    description: None | str | Unset = UNSET
    user_notes: None | str | Unset = UNSET
    attributes: TestCaseResourceAttributes | Unset = UNSET
    assertions: list[Assertion] | Unset = UNSET
    mock_tool_results: TestCaseResourceMockToolResults | Unset = UNSET
    severity: None | TestCaseResourceSeverityType0 | Unset = UNSET
    tags: list[str] | Unset = UNSET
    knowledge_base_entries: list[KnowledgeEntry] | Unset = UNSET
    audio_upload_id: None | str | Unset = UNSET
    ground_truth_transcript: None | str | Unset = UNSET
    image: ImageAttachment | None | Unset = UNSET
    detects_divergence: bool | Unset = True
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        from ..models.image_attachment import ImageAttachment  # noqa: PLC0415
        from ..models.script_turn import ScriptTurn  # noqa: PLC0415

        test_set_id = self.test_set_id

        input_str = self.input_str

        name = self.name

        id = self.id

        create_time = self.create_time.isoformat()

        update_time = self.update_time.isoformat()

        input_type: str | Unset = UNSET
        if not isinstance(self.input_type, Unset):
            input_type = self.input_type

        expected_behaviors: list[str] | Unset = UNSET
        if not isinstance(self.expected_behaviors, Unset):
            expected_behaviors = self.expected_behaviors

        expected_output_json: dict[str, Any] | Unset = UNSET
        if not isinstance(self.expected_output_json, Unset):
            expected_output_json = self.expected_output_json.to_dict()

        script_turns: list[dict[str, Any] | str] | Unset = UNSET
        if not isinstance(self.script_turns, Unset):
            script_turns = []
            for script_turns_item_data in self.script_turns:
                script_turns_item: dict[str, Any] | str
                if isinstance(script_turns_item_data, ScriptTurn):
                    script_turns_item = script_turns_item_data.to_dict()
                else:
                    script_turns_item = script_turns_item_data
                script_turns.append(script_turns_item)

        simulation_metadata_input: dict[str, Any] | Unset = UNSET
        if not isinstance(self.simulation_metadata_input, Unset):
            simulation_metadata_input = self.simulation_metadata_input.to_dict()

        metric_input: dict[str, Any] | Unset = UNSET
        if not isinstance(self.metric_input, Unset):
            metric_input = self.metric_input.to_dict()

        description: None | str | Unset
        if isinstance(self.description, Unset):
            description = UNSET
        else:
            description = self.description

        user_notes: None | str | Unset
        if isinstance(self.user_notes, Unset):
            user_notes = UNSET
        else:
            user_notes = self.user_notes

        attributes: dict[str, Any] | Unset = UNSET
        if not isinstance(self.attributes, Unset):
            attributes = self.attributes.to_dict()

        assertions: list[dict[str, Any]] | Unset = UNSET
        if not isinstance(self.assertions, Unset):
            assertions = []
            for assertions_item_data in self.assertions:
                assertions_item = assertions_item_data.to_dict()
                assertions.append(assertions_item)

        mock_tool_results: dict[str, Any] | Unset = UNSET
        if not isinstance(self.mock_tool_results, Unset):
            mock_tool_results = self.mock_tool_results.to_dict()

        severity: None | str | Unset
        if isinstance(self.severity, Unset):
            severity = UNSET
        elif isinstance(self.severity, str):
            severity = self.severity
        else:
            severity = self.severity

        tags: list[str] | Unset = UNSET
        if not isinstance(self.tags, Unset):
            tags = self.tags

        knowledge_base_entries: list[dict[str, Any]] | Unset = UNSET
        if not isinstance(self.knowledge_base_entries, Unset):
            knowledge_base_entries = []
            for knowledge_base_entries_item_data in self.knowledge_base_entries:
                knowledge_base_entries_item = knowledge_base_entries_item_data.to_dict()
                knowledge_base_entries.append(knowledge_base_entries_item)

        audio_upload_id: None | str | Unset
        if isinstance(self.audio_upload_id, Unset):
            audio_upload_id = UNSET
        else:
            audio_upload_id = self.audio_upload_id

        ground_truth_transcript: None | str | Unset
        if isinstance(self.ground_truth_transcript, Unset):
            ground_truth_transcript = UNSET
        else:
            ground_truth_transcript = self.ground_truth_transcript

        image: dict[str, Any] | None | Unset
        if isinstance(self.image, Unset):
            image = UNSET
        elif isinstance(self.image, ImageAttachment):
            image = self.image.to_dict()
        else:
            image = self.image

        detects_divergence = self.detects_divergence

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "test_set_id": test_set_id,
                "input_str": input_str,
                "name": name,
                "id": id,
                "create_time": create_time,
                "update_time": update_time,
            }
        )
        if input_type is not UNSET:
            field_dict["input_type"] = input_type
        if expected_behaviors is not UNSET:
            field_dict["expected_behaviors"] = expected_behaviors
        if expected_output_json is not UNSET:
            field_dict["expected_output_json"] = expected_output_json
        if script_turns is not UNSET:
            field_dict["script_turns"] = script_turns
        if simulation_metadata_input is not UNSET:
            field_dict["simulation_metadata_input"] = simulation_metadata_input
        if metric_input is not UNSET:
            field_dict["metric_input"] = metric_input
        if description is not UNSET:
            field_dict["description"] = description
        if user_notes is not UNSET:
            field_dict["user_notes"] = user_notes
        if attributes is not UNSET:
            field_dict["attributes"] = attributes
        if assertions is not UNSET:
            field_dict["assertions"] = assertions
        if mock_tool_results is not UNSET:
            field_dict["mock_tool_results"] = mock_tool_results
        if severity is not UNSET:
            field_dict["severity"] = severity
        if tags is not UNSET:
            field_dict["tags"] = tags
        if knowledge_base_entries is not UNSET:
            field_dict["knowledge_base_entries"] = knowledge_base_entries
        if audio_upload_id is not UNSET:
            field_dict["audio_upload_id"] = audio_upload_id
        if ground_truth_transcript is not UNSET:
            field_dict["ground_truth_transcript"] = ground_truth_transcript
        if image is not UNSET:
            field_dict["image"] = image
        if detects_divergence is not UNSET:
            field_dict["detects_divergence"] = detects_divergence

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.assertion import Assertion  # noqa: PLC0415
        from ..models.image_attachment import ImageAttachment  # noqa: PLC0415
        from ..models.knowledge_entry import KnowledgeEntry  # noqa: PLC0415
        from ..models.script_turn import ScriptTurn  # noqa: PLC0415
        from ..models.test_case_resource_attributes import TestCaseResourceAttributes  # noqa: PLC0415
        from ..models.test_case_resource_expected_output_json import TestCaseResourceExpectedOutputJson  # noqa: PLC0415
        from ..models.test_case_resource_metric_input import TestCaseResourceMetricInput  # noqa: PLC0415
        from ..models.test_case_resource_mock_tool_results import TestCaseResourceMockToolResults  # noqa: PLC0415
        from ..models.test_case_resource_simulation_metadata_input import TestCaseResourceSimulationMetadataInput  # noqa: PLC0415

        d = dict(src_dict)
        test_set_id = d.pop("test_set_id")

        input_str = d.pop("input_str")

        name = d.pop("name")

        id = d.pop("id")

        create_time = datetime.datetime.fromisoformat(d.pop("create_time"))

        update_time = datetime.datetime.fromisoformat(d.pop("update_time"))

        _input_type = d.pop("input_type", UNSET)
        input_type: TestCaseResourceInputType | Unset
        if isinstance(_input_type, Unset):
            input_type = UNSET
        else:
            input_type = check_test_case_resource_input_type(_input_type)

        expected_behaviors = cast(list[str], d.pop("expected_behaviors", UNSET))

        _expected_output_json = d.pop("expected_output_json", UNSET)
        expected_output_json: TestCaseResourceExpectedOutputJson | Unset
        if isinstance(_expected_output_json, Unset):
            expected_output_json = UNSET
        else:
            expected_output_json = TestCaseResourceExpectedOutputJson.from_dict(_expected_output_json)

        _script_turns = d.pop("script_turns", UNSET)
        script_turns: list[ScriptTurn | str] | Unset = UNSET
        if _script_turns is not UNSET:
            script_turns = []
            for script_turns_item_data in _script_turns:

                def _parse_script_turns_item(data: object) -> ScriptTurn | str:
                    try:
                        if not isinstance(data, dict):
                            raise TypeError()
                        script_turns_item_type_1 = ScriptTurn.from_dict(data)

                        return script_turns_item_type_1
                    except (TypeError, ValueError, AttributeError, KeyError):
                        pass
                    return cast(ScriptTurn | str, data)

                script_turns_item = _parse_script_turns_item(script_turns_item_data)

                script_turns.append(script_turns_item)

        _simulation_metadata_input = d.pop("simulation_metadata_input", UNSET)
        simulation_metadata_input: TestCaseResourceSimulationMetadataInput | Unset
        if isinstance(_simulation_metadata_input, Unset):
            simulation_metadata_input = UNSET
        else:
            simulation_metadata_input = TestCaseResourceSimulationMetadataInput.from_dict(_simulation_metadata_input)

        _metric_input = d.pop("metric_input", UNSET)
        metric_input: TestCaseResourceMetricInput | Unset
        if isinstance(_metric_input, Unset):
            metric_input = UNSET
        else:
            metric_input = TestCaseResourceMetricInput.from_dict(_metric_input)

        def _parse_description(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        description = _parse_description(d.pop("description", UNSET))

        def _parse_user_notes(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        user_notes = _parse_user_notes(d.pop("user_notes", UNSET))

        _attributes = d.pop("attributes", UNSET)
        attributes: TestCaseResourceAttributes | Unset
        if isinstance(_attributes, Unset):
            attributes = UNSET
        else:
            attributes = TestCaseResourceAttributes.from_dict(_attributes)

        _assertions = d.pop("assertions", UNSET)
        assertions: list[Assertion] | Unset = UNSET
        if _assertions is not UNSET:
            assertions = []
            for assertions_item_data in _assertions:
                assertions_item = Assertion.from_dict(assertions_item_data)

                assertions.append(assertions_item)

        _mock_tool_results = d.pop("mock_tool_results", UNSET)
        mock_tool_results: TestCaseResourceMockToolResults | Unset
        if isinstance(_mock_tool_results, Unset):
            mock_tool_results = UNSET
        else:
            mock_tool_results = TestCaseResourceMockToolResults.from_dict(_mock_tool_results)

        def _parse_severity(data: object) -> None | TestCaseResourceSeverityType0 | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                severity_type_0 = check_test_case_resource_severity_type_0(data)

                return severity_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(None | TestCaseResourceSeverityType0 | Unset, data)

        severity = _parse_severity(d.pop("severity", UNSET))

        tags = cast(list[str], d.pop("tags", UNSET))

        _knowledge_base_entries = d.pop("knowledge_base_entries", UNSET)
        knowledge_base_entries: list[KnowledgeEntry] | Unset = UNSET
        if _knowledge_base_entries is not UNSET:
            knowledge_base_entries = []
            for knowledge_base_entries_item_data in _knowledge_base_entries:
                knowledge_base_entries_item = KnowledgeEntry.from_dict(knowledge_base_entries_item_data)

                knowledge_base_entries.append(knowledge_base_entries_item)

        def _parse_audio_upload_id(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        audio_upload_id = _parse_audio_upload_id(d.pop("audio_upload_id", UNSET))

        def _parse_ground_truth_transcript(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        ground_truth_transcript = _parse_ground_truth_transcript(d.pop("ground_truth_transcript", UNSET))

        def _parse_image(data: object) -> ImageAttachment | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                image_type_0 = ImageAttachment.from_dict(data)

                return image_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(ImageAttachment | None | Unset, data)

        image = _parse_image(d.pop("image", UNSET))

        detects_divergence = d.pop("detects_divergence", UNSET)

        test_case_resource = cls(
            test_set_id=test_set_id,
            input_str=input_str,
            name=name,
            id=id,
            create_time=create_time,
            update_time=update_time,
            input_type=input_type,
            expected_behaviors=expected_behaviors,
            expected_output_json=expected_output_json,
            script_turns=script_turns,
            simulation_metadata_input=simulation_metadata_input,
            metric_input=metric_input,
            description=description,
            user_notes=user_notes,
            attributes=attributes,
            assertions=assertions,
            mock_tool_results=mock_tool_results,
            severity=severity,
            tags=tags,
            knowledge_base_entries=knowledge_base_entries,
            audio_upload_id=audio_upload_id,
            ground_truth_transcript=ground_truth_transcript,
            image=image,
            detects_divergence=detects_divergence,
        )

        test_case_resource.additional_properties = d
        return test_case_resource

    @property
    def additional_keys(self) -> list[str]:
        return list(self.additional_properties.keys())

    def __getitem__(self, key: str) -> Any:
        return self.additional_properties[key]

    def __setitem__(self, key: str, value: Any) -> None:
        self.additional_properties[key] = value

    def __delitem__(self, key: str) -> None:
        del self.additional_properties[key]

    def __contains__(self, key: str) -> bool:
        return key in self.additional_properties

"""Any shape survives being written, alone or inside another file."""

from copy import deepcopy
from operator import setitem

import pytest
import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st

from sublet.compiler.serialize import Serializer, to_yaml
from sublet.component import KEEP, Embedded, Inline, resource
from sublet.kube.objects import Constant

_AWKWARD_TEXT = st.text("a: #-\n", max_size=6) | st.just("k" * 1100)
_SHAPES = st.recursive(
    st.none() | st.booleans() | st.integers() | _AWKWARD_TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_AWKWARD_TEXT, inner, max_size=3),
    max_leaves=8,
)


@pytest.mark.slow
@settings(max_examples=300)
@given(_SHAPES)
@example({"a": [[], {}, [["a\n\n\n\nb\n"]], {"k" * 1100: {"b": ["c\nd"]}}]})
def test_any_shape_is_read_back_alone_and_inside_another_file(shape):
    inner = {"shape": shape}
    files = {"inner.yaml": inner, "outer.yaml": [{"a": [{"b": Inline("inner.yaml"), "c": 1}]}, inner]}
    read = list(yaml.safe_load_all(Serializer(files).text("outer.yaml")))
    assert read == [{"a": [{"b": inner, "c": 1}]}, inner]


@settings(max_examples=100)
@given(st.lists(_SHAPES, max_size=3))
@example([{"a": "b\n\nc\n"}, "\u00a0", "d\n"])
def test_an_embedded_file_is_the_text_that_it_would_be_alone(shapes):
    inner = [{"shape": shape} for shape in shapes]
    read = yaml.safe_load(to_yaml({"a": [{"file": Embedded(inner), "b": 1}], "last": Embedded(inner)}))
    assert read == {"a": [{"file": to_yaml(inner), "b": 1}], "last": to_yaml(inner)}
    assert list(yaml.safe_load_all(read["last"])) == inner


def test_a_shared_mapping_is_written_like_any_other_at_every_depth_and_cannot_be_changed():
    entries = {"name": "a", "expression": "b\n\nc"}
    shared = Constant(entries)

    def around(value):
        return {"a": [value, [value, value], {"b": [value], "c": value}], "file": Embedded([{"d": [value]}])}

    assert to_yaml(around(shared)) == to_yaml(around(shared)) == to_yaml(around(entries))
    for change in (lambda: shared.update(name="b"), lambda: shared.pop("name"), lambda: setitem(shared, "name", "b")):
        with pytest.raises(TypeError, match="changed copy"):
            change()
    copy = deepcopy(shared)
    copy["name"] = "b"
    assert to_yaml([[copy], [shared]]) == to_yaml([[entries | {"name": "b"}], [entries]])


def test_an_annotation_that_is_added_to_one_object_reaches_no_other():
    first, second = (resource("v1", "ConfigMap", name, annotations=KEEP) for name in "ab")
    first["metadata"]["annotations"]["mine"] = "yes"
    assert "mine" not in second["metadata"]["annotations"]


def test_an_embedded_file_may_be_empty_or_json():
    files = {"none": Embedded([]), "empty": Embedded({}), "json": Embedded({"a": 1}, json=True)}
    assert to_yaml(files) == to_yaml({"none": "", "empty": "{}\n", "json": '{\n  "a": 1\n}\n'})


@pytest.mark.parametrize(
    ("path", "content", "written"), [("inner.yaml", {}, "a: {}\n"), ("inner.json", {"b": "c"}, "a:\n  b: c\n")]
)
def test_an_empty_or_json_file_stands_inline_as_ordinary_yaml(path, content, written):
    assert Serializer({path: content}).yaml({"a": Inline(path)}) == written

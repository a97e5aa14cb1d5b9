"""The readers of AIMET's and the converter's files."""

import copy
import json
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from requant import qnn
from requant.qnn import DataType, Tensor

MODEL = {
    "x": Tensor(DataType.UFIXED_POINT_8, qnn.ScaleOffset(0.1, -102)),
    "half": Tensor(DataType.FLOAT_16, qnn.Undefined()),
    "w": Tensor(DataType.SFIXED_POINT_8, qnn.BwAxisScaleOffset(4, 0, [0.5, 0.25])),
    "b": Tensor(DataType.SFIXED_POINT_32, qnn.AxisScaleOffset(0, [5e-14, 1e36])),
}


def channel(bits, scale, offset, symmetric):
    return {
        "bitwidth": bits,
        "dtype": "int",
        "is_symmetric": str(symmetric),
        "scale": scale,
        "offset": offset,
    }


def entry(name, bits, scale, offset, symmetric):
    kind = "PER_CHANNEL" if len(scale) > 1 else "PER_TENSOR"
    fields = {"name": name, "bw": bits, "dtype": "INT", "enc_type": kind, "is_sym": symmetric}
    return fields | {"scale": scale, "offset": [offset] * len(scale)}


def net_tensor(data_type, encoding, **member):
    return {
        "data_type": data_type,
        "dims": [2],
        "quant_params": {"definition": 1, "encoding": encoding, **member},
    }


def pairs(*scales):
    return {"axis": 0, "scale_offsets": [{"scale": each, "offset": 0} for each in scales]}


DOCUMENTS = {
    "0.6.1": {
        "version": "0.6.1",
        "activation_encodings": {
            "x": [channel(8, 0.1, -102.0, False)],
            "half": [{"bitwidth": 16, "dtype": "float"}],
        },
        "param_encodings": {
            "w": [channel(4, scale, -8, True) for scale in (0.5, 0.25)],
            "b": [channel(32, scale, -2147483648.0, True) for scale in (5e-14, 1e36)],
        },
    },
    "1.0.0": {
        "version": "1.0.0",
        "activation_encodings": [
            entry("x", 8, [0.1], -102.0, False),
            {"name": "half", "bw": 16, "dtype": "FLOAT", "enc_type": "PER_TENSOR"},
        ],
        "param_encodings": [
            entry("w", 4, [0.5, 0.25], -8.0, True),
            entry("b", 32, [5e-14, 1e36], -2147483648.0, True),
        ],
    },
    "2.0.0": {
        "version": "2.0.0",
        "encodings": [
            {"name": "x", "output_dtype": "uint8", "y_scale": 0.1, "y_zero_point": 102},
            {"name": "half", "output_dtype": "float16"},
            {"name": "w", "output_dtype": "int4", "y_scale": [0.5, 0.25], "axis": 0},
            {"name": "b", "output_dtype": "int32", "y_scale": [5e-14, 1e36], "axis": 0},
        ],
    },
    "net": {
        "graph": {
            "tensors": {
                "x": net_tensor(
                    1032, 0, scale_offset={"bitwidth": 8, "scale": 0.1, "offset": -102}
                ),
                "half": net_tensor(
                    534, 0, definition=2**31 - 1, scale_offset={"scale": 0, "offset": 0}
                ),
                "w": net_tensor(776, 3, bw_axis_scale_offset=pairs(0.5, 0.25) | {"bitwidth": 4}),
                "b": net_tensor(818, 1, axis_scale_offset=pairs(5e-14, 1e36)),
            }
        }
    },
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("qnn") / "model.encodings"

    def read(document, **options):
        path.write_bytes(document if isinstance(document, bytes) else json.dumps(document).encode())
        return qnn.read_encodings(path, **options)

    return read


def changed(form, path, value):
    node = document = copy.deepcopy(DOCUMENTS[form])
    for key in path[:-1]:
        node = node[key]
    node[path[-1]] = value
    return document


@pytest.mark.parametrize("form", DOCUMENTS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_every_form_gives_the_same_model(read, form, encoding):
    text = json.dumps(DOCUMENTS[form], indent=2).replace("\n", "\r\n")
    assert read(text.encode(encoding)) == MODEL


def test_the_nested_torch_form(read):
    x = channel(8, 0.1, -102, False)
    document = {"activation_encodings": {"conv": {"input": {"0": x}, "output": {"0": x}}}}
    assert read(document) == {"conv.input.0": MODEL["x"], "conv.output.0": MODEL["x"]}


def test_an_unstated_axis_is_not_guessed_where_another_would_fit(read):
    weight = read(DOCUMENTS["1.0.0"])["w"]
    assert weight.dequantize([[1], [1]]).tolist() == [[0.5], [0.25]]
    square = np.ones((2, 2), int)
    with pytest.raises(ValueError, match="does not say which axis"):
        weight.dequantize(square)
    for stated in weight.with_axis(1), read(DOCUMENTS["1.0.0"], axis=1)["w"]:
        assert stated.dequantize(square).tolist() == [[0.5, 0.25]] * 2


def test_symmetric_with_offset_zero_takes_its_sign_from_min(read):
    def weight(**more):
        return read({"param_encodings": {"w": [channel(8, 0.5, 0, True) | more]}})["w"]

    assert weight(min=-64) == Tensor(DataType.SFIXED_POINT_8, qnn.ScaleOffset(0.5))
    assert weight(min=0) == Tensor(DataType.UFIXED_POINT_8, qnn.ScaleOffset(0.5))
    with pytest.raises(ValueError, match="signed or unsigned"):
        weight()


@pytest.mark.parametrize(
    ("form", "path", "value", "message"),
    [
        ("1.0.0", ["param_encodings", 0, "enc_type"], "PER_BLOCK", "block encodings"),
        ("1.0.0", ["param_encodings", 0, "enc_type"], "LPBQ", "block encodings"),
        ("2.0.0", ["encodings", 2, "block_size"], 32, "block encodings"),
        ("2.0.0", ["encodings", 2, "per_block_int_scale"], [[1]], "block encodings"),
        ("2.0.0", ["encodings", 2, "y_scale"], [[1, 2], [3, 4]], "block encodings"),
        ("net", ["graph", "tensors", "w", "quant_params", "encoding"], 4, "block encodings"),
        ("net", ["graph", "tensors", "w", "dims"], [3], "dims are [3]"),
        ("2.0.0", ["encodings", 2, "y_zero_point"], [-0.5, -0.5], "whole number"),
        ("2.0.0", ["encodings", 3, "name"], "w", "appears twice"),
        ("0.6.1", ["param_encodings", "w", 1, "bitwidth"], 8, "differ in bitwidth"),
        ("0.6.1", ["param_encodings", "w", 1, "scale"], 0, "scales[1] is 0.0"),
        ("0.6.1", ["param_encodings", "w"], [{"bitwidth": 8}], "'scale' is missing"),
    ],
)
def test_a_refusal_names_the_tensor(read, form, path, value, message):
    with pytest.raises(ValueError, match=f"tensor 'w': .*{re.escape(message)}"):
        read(changed(form, path, value))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not JSON"),
        (b"[]", "expected a JSON object"),
        (b"[" * 100_000, "recursion"),
        (b"{}", "has none of"),
        (b'{"param_encodings": {}}', "no tensors"),
        (b'{"version": "3.0.0", "encodings": []}', "version is 3.0.0"),
        (b'{"param_encodings": {"w": [], "w": []}}', "'w' appears twice"),
    ],
    ids=range(7),
)
def test_a_bad_file_is_refused(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


def test_an_oversized_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(qnn.files.MAX_BYTES + 1)
    with pytest.raises(ValueError, match="at most 512 MiB"):
        qnn.read_encodings(tmp_path / "huge")


def places(node, path=()):
    if isinstance(node, dict | list):
        for key, child in node.items() if isinstance(node, dict) else enumerate(node):
            yield (*path, key)
            yield from places(child, (*path, key))


JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2)
    ),
    max_leaves=3,
)


@settings(max_examples=500)
@given(st.sampled_from([(f, path) for f in DOCUMENTS for path in places(DOCUMENTS[f])]), JUNK)
def test_any_wrong_field_reads_or_raises_value_error(read, place, value):
    try:
        assert all(isinstance(each, Tensor) for each in read(changed(*place, value)).values())
    except ValueError as error:
        assert "model.encodings" in str(error)


def test_three_real_aimet_exports_agree(shared):
    old, middle, new = (
        qnn.read_encodings(shared / "encodings" / f"aimet_tiny_{version}.encodings")
        for version in ("0.6.1", "1.0.0", "2.0.0")
    )
    del new["flat"]  # only 2.0.0 lists a tensor that shares another's encoding
    assert old == middle == new
    assert (len(new), new["input"].encoding.offset) == (7, -102)


def test_a_real_net_json(shared):
    tensors = qnn.read_encodings(shared / "encodings" / "ConvU16S4S32_PerChannel.json")
    weight = tensors["weights_quant"].encoding
    assert (weight.bitwidth, weight.axis, len(weight.scales)) == (4, 3, 3)
    assert tensors["qdq_out_q"].dequantize(630) == 0
    assert tensors["input"] == Tensor(DataType.FLOAT_32, qnn.Undefined())

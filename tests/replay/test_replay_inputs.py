"""The .npy files that people really bring."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from requant_tb.errors import RequantError
from requant_tb.replay.inputs import Input, Stimulus

IMAGE = Input("image", (1, 4, 5, 3), np.dtype(np.int8), None)
REAL = IMAGE._replace(dtype=np.dtype(np.float32))
CLEAN = np.arange(-30, 30, dtype=np.int8).reshape(IMAGE.shape)


def feeds(folder, array, wanted=IMAGE):
    np.save(folder / "x.npy", array)
    return [feed for (feed,) in Stimulus([folder / "x.npy"]).feeds([wanted])]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        CLEAN[0],
        CLEAN.ravel(),
        CLEAN[None],
        CLEAN.astype(np.int64),
        CLEAN.astype(">i2"),
        CLEAN.astype(np.float64),
        np.asfortranarray(CLEAN),
    ],
)
@pytest.mark.parametrize("wanted", [IMAGE, REAL, IMAGE._replace(shape=(None, 4, 5, 3))])
def test_other_forms_of_the_same_data(saved, wanted, tmp_path):
    (feed,) = feeds(tmp_path, saved, wanted)
    assert (feed.dtype, feed.flags.c_contiguous) == (wanted.dtype, True)
    assert np.array_equal(feed, CLEAN)


@pytest.mark.parametrize("join", [np.stack, np.concatenate])
def test_a_stack_is_several_inferences(join, tmp_path):
    assert np.array_equal(feeds(tmp_path, join([CLEAN, -CLEAN])), [CLEAN, -CLEAN])


@pytest.mark.parametrize(
    ("saved", "wanted", "message"),
    [
        (CLEAN.transpose(0, 3, 1, 2), IMAGE, r"shape \(1, 3, 4, 5\).* takes \(1, 4, 5, 3\)"),
        (CLEAN.view(np.uint8), IMAGE, "holds 226.* takes int8 values, already quantized"),
        (CLEAN / 4, IMAGE, "holds -7.5"),
        (CLEAN * np.nan, IMAGE, "holds nan"),
        (CLEAN * 1e300, REAL, "takes finite float32"),
        (CLEAN.astype(str), IMAGE, "no real numbers"),
        (CLEAN.astype(object), IMAGE, "not a whole .npy file of numbers"),
        (CLEAN[:0], IMAGE, "no real numbers"),
        (np.int8(1), IMAGE, r"shape \(\)"),
        (np.zeros((10_001, 60), np.int8), IMAGE, "the most is 10000"),
    ],
)
def test_what_would_be_misread_is_refused(saved, wanted, message, tmp_path):
    with pytest.raises(RequantError, match=message):
        feeds(tmp_path, saved, wanted)


def test_each_input_needs_its_file(tmp_path):
    np.save(one := tmp_path / "one.npy", CLEAN)
    np.save(two := tmp_path / "two.npy", [CLEAN, CLEAN])
    inputs = [IMAGE, REAL._replace(name="mask")]
    with pytest.raises(RequantError, match="in this order: 'image', 'mask'"):
        Stimulus([one]).feeds(inputs)
    with pytest.raises(RequantError, match="different numbers of samples"):
        Stimulus([one, two]).feeds(inputs)


def test_random_data_follows_the_seed():
    first, again, other = (next(Stimulus(seed=seed).feeds([IMAGE]))[0] for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@settings(max_examples=200)
@given(cut=st.integers(0, 200), at=st.integers(0, 127), byte=st.integers(0, 255))
def test_a_damaged_header_is_read_in_shape_or_refused(cut, at, byte, tmp_path_factory):
    np.save(path := tmp_path_factory.getbasetemp() / "damaged.npy", CLEAN)
    content = bytearray(path.read_bytes())
    content[at] = byte
    path.write_bytes(content[: len(content) - cut // 2 * (cut % 2)])
    try:
        ((feed,),) = Stimulus([path]).feeds([IMAGE])
    except RequantError as error:
        assert "damaged.npy" in str(error)
    else:
        assert (feed.shape, feed.dtype) == (IMAGE.shape, IMAGE.dtype)

"""Names, lanes and bad input. Nothing here needs a build."""

import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from requant_tb.check import Settings, names
from requant_tb.check.ports import Pin, Port
from requant_tb.check.wiring import wire
from requant_tb.errors import RequantError


def pins(text):
    """From "name:bits ...", with ">" before an output."""
    found = re.findall(r"(>?)([\w.]+):?(\d*)", text)
    ports = [Port(name, not out, int(bits or 1)) for out, name, bits in found]
    return [Pin(port.name, port, 0, port.width, first=0) for port in ports]


def wired(text, **settings):
    return wire(pins(text), Settings((), "top", **settings))


NAMES = {
    "clock": "clk i_clk clk_i aclk ap_clk CLK clock sys_clk clk100mhz",
    "reset": "rst rst_n rst_ni aresetn i_rstn nRST reset_b ap_rst",
    "enable": "en ce clk_en i_enable",
    "in_valid": "valid_in i_vld s_axis_tvalid io_in_valid validIn acc_valid",
    "out_ready": "ready_in m_axis_tready out_rdy",
    "acc": "acc_i:32 i_psum:32 accumulator:32 data_in:32 s_axis_tdata:32 din:32 x:32 in32:32",
    "bias": "bias:32 in_tdata_bias:32 cfg.bias:32",
    "multiplier": "M0:32 m:32 scale:32 q_mult:32 qmult:32 quant_M:32 acc_scale:32 eps_mult_i:8",
    "shift": "rshift:5 n:6 scale_shift:6 i_shamt:5 quant_shift:6 mult_shift:5",
    "zero_point": "zp:8 out_offset:32 zp_out:8 output_zero:8 zeroPoint:8 output_zero_point:8",
    "min": "act_min:8 qmin:8 clamp_lo:8 activation_min_int32:32",
    "max": "act_max:8 qmax_in:8 relu6_max:8",
    "relu": "relu relu_en do_relu i_reluEn",
    "out": ">q_o:8 >result:8 >m_axis_tdata:8 >pixel_out:8 >saturated_value:8",
    "in_ready": ">ready_out >s_axis_tready",
    "out_valid": ">valid_o >dout_v",
    None: "bypass_relu relu6 round_en cfg_valid first burst clear input_offset:32 weight_zp:8 "
    "bias_addr:8 mode:2 residual:32 >out_error >out_channel:8 >tag_o:8 >cfg_ready",
}


@pytest.mark.parametrize("role", NAMES)
def test_usual_names(role):
    assert {pin.name: names.role(pin) for pin in pins(NAMES[role])} == {
        pin.name: role for pin in pins(NAMES[role])
    }


def test_polarity():
    low = ["rst_n", "rst_ni", "aresetn", "nrst", "RSTn", "reset_b", "i_rst_n"]
    assert all(map(names.is_active_low, low))
    assert not any(map(names.is_active_low, ["rst", "rst_in", "reset_i", "srst", "in_reset"]))


@pytest.mark.parametrize(
    ("ports", "question"),
    [
        ("acc:32 >q:8 >raw:32", "--port out=q or --port out=raw"),
        ("acc:32 left_shift:5 right_shift:5 >q:8", "--port shift=left_shift or"),
        ("acc:32 mode:2 >q:8", "--tie mode=VALUE"),
        ("foo:32 >q:8", "--port acc=NAME"),
        ("clk start acc:32 >q:8", "--port done=NAME"),
        ("clk valid acc:32 >q:8 >strobe", "--port out_valid=strobe"),
        ("acc:32 min:8 relu >q:8", "--tie relu=VALUE"),
        ("acc:128 bias:70 >q:32", "--lanes or --shared"),
    ],
)
def test_a_doubt_stops_and_shows_the_option(ports, question):
    with pytest.raises(RequantError, match=re.escape(question)):
        wired(ports)


@pytest.mark.parametrize(
    ("ports", "lanes", "shared"),
    [
        ("acc:32 >q:32", 1, ()),
        ("acc:64 >q:8", 1, ()),
        ("acc:128 mult:32 shift:6 zp:8 >q:32", 4, ("multiplier", "shift", "zero_point")),
        ("acc:128 mult:128 shift:24 zp:32 >q:32", 4, ()),
        ("acc:128 mult:32 zp:32 >q:128", 4, ("multiplier",)),
        ("acc:96 mult:64 >q:32", 4, ()),
        ("acc:64 mult:62 shift:10 relu:2 >q:16", 2, ()),
    ],
)
def test_lanes(ports, lanes, shared):
    wiring = wired(ports)
    assert (wiring.lanes, wiring.shared) == (lanes, shared)


@pytest.mark.parametrize(
    ("ports", "timing"),
    [
        ("clk start >valid_out", "start/done"),
        ("clk valid >done", "valid only"),
        ("clk en >valid_out", "valid only"),
        ("clk en", "fixed latency"),
        ("clk valid_in ready_in >valid_out >ready_out", "valid/ready"),
    ],
)
def test_timing(ports, timing):
    assert wired(f"{ports} acc:32 >q:8").timing == timing


@given(st.lists(st.integers(1, 31), unique=True, max_size=5).map(sorted), st.randoms())
def test_every_bit_of_a_sliced_input_is_driven_exactly_once(cuts, random):
    spans = list(zip([0, *cuts], [*cuts, 32], strict=True))
    random.shuffle(spans)
    ties = {f"word[{end - 1}:{start}]": 0 for start, end in spans}
    tied = wired("acc:32 word:32 >q:8", ties=ties).ties
    assert sorted((pin.lsb, pin.lsb + pin.width) for pin in tied) == sorted(spans)
    ties.popitem()
    with pytest.raises(RequantError, match="What drives the input word"):
        wired("acc:32 word:32 >q:8", ties=ties)


GOOD = "module m(input signed [31:0] acc, mult, shift, output [7:0] q); endmodule\n"


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("module m(input a;", [], "a.v:1"),
        (GOOD.replace(" m(", " other("), [], "no such module. The files define other"),
        (GOOD.replace("endmodule", "gone u(); endmodule"), [], "'gone'"),
        (GOOD + GOOD, [], "Duplicate declaration of module"),
        (GOOD.replace("input signed [31:0]", "input real"), [], "the port acc is not a vector"),
        ("interface i; endinterface module m(i bus); endmodule", [], "has an interface port"),
        (GOOD.replace(" mult,", ""), [], "no port has the role multiplier"),
        (GOOD, ["--param", "N=1"], "N"),
        (GOOD, ["--param", "N=1) u(); evil #(1"], "give a number"),
        (GOOD, ["--port", "accumulator=acc"], "choose a role from"),
        (GOOD, ["--port", "acc=nothing"], "The ports are acc, mult, shift, q"),
        (GOOD, ["--port", "acc=q"], "that is an output"),
        (GOOD, ["--port", "acc=acc", "--port", "bias=acc"], "more than one role"),
        (GOOD, ["--tie", "mult=0x100000000"], "does not fit 32 bits"),
        (GOOD, ["--range", "bias=0..9"], "no port has the role bias"),
        (GOOD, ["--range", "shift=0..40"], "within -31..30"),
        (GOOD, ["--dtype", "int16"], "q has 8 bits"),
        (GOOD, ["--count", "0"], "from 1 to"),
        (GOOD, ["--hold", "clock"], "all, none, or some of"),
        (GOOD, ["--settings", "a.v"], "a.v: Expected '='"),
    ],
)
def test_bad_input_gets_a_short_message(check, text, options, message):
    Path("a.v").write_text(text)
    run = check("m", *options, files=["a.v"])
    assert run.status == 2 and message in run.text and len(run.text.splitlines()) < 15

"""Correct designs in every style pass, and a doubtful reading of one never does."""

import shutil
from pathlib import Path

from checking import DESIGNS, EXAMPLES


def test_latency_and_held_operands_are_found_and_stated(check):
    run = check("fixed_latency", "--param", "STAGES=7")
    assert (run.status, run.json["latency"], run.json["shift_style"]) == (0, 7, "left")
    assert run.json["held"] == ["zero_point", "min", "max"]
    assert run.text.endswith("with zero_point min max held until it drains\n")
    stated = "--param", "STAGES=7", "--shift-style", "left", "--latency", "7"
    assert check("fixed_latency", *stated, "--hold", "none").status == 1


def test_clock_enable_relu_and_a_zero_extended_result(check):
    run = check("clock_enable")
    assert (run.status, run.json["latency"], run.json["shift_style"]) == (0, 2, "right")
    assert {"ReLU on and off", "idles and back-pressure"} <= set(run.json["covered"])
    assert "left shifts" in run.json["not_covered"]


def test_an_enable_that_does_not_stop_the_pipeline_is_a_question(check):
    run = check("clock_enable", "--param", "STROBE=1")
    assert run.status == 2 and "add --port in_valid=ce" in run.text


def test_start_done_with_a_pin_to_tie_off(check):
    run = check("start_done", "--dtype", "uint8")
    assert run.status == 2 and "--tie bypass=VALUE" in run.text
    run = check("start_done", "--dtype", "uint8", "--tie", "bypass=0")
    assert (run.status, run.json["timing"], run.json["shift_style"]) == (0, "start/done", "total")
    assert {"bypass other than 0", "the output error"} <= set(run.json["not_covered"])


def test_lanes_pass_and_a_fault_in_one_lane_or_between_lanes_does_not(check):
    run = check("flat_lanes")
    assert (run.status, run.json["lanes"], run.json["shared"]) == (0, 3, ["zero_point", "relu"])
    assert "shift -30..31" in run.json["covered"]
    late_left_shift, first_lanes_bias = 6, 100
    run = check("flat_lanes", fault=late_left_shift)
    assert run.status == 1 and "in lane 2" in run.text and "only these differ: 2." in run.text
    assert check("flat_lanes", fault=first_lanes_bias).status == 1


def test_structs_arrays_slices_and_names_that_look_like_code(check):
    ports = "--port", "zero_point=word[31:0]", "--tie", "word[39:32]=3", "--tie", "cfg.mode=1"
    run = check("odd-ports", *ports, "--dtype", "int16")
    assert (run.status, run.json["lanes"], run.json["ports"]["out"]) == (0, 2, "module")


def test_narrow_ports_need_their_ranges_and_the_verdict_repeats_them(check):
    ranges = ["acc=-8388608..8388607", "multiplier=0..65535", "shift=0..15"]
    run = check("narrow")
    assert run.status == 2 and all(f"--range {each}" in run.text for each in ranges)
    ranges.append("zero_point=-128..-128")
    run = check("narrow", *(f"--range={each}" for each in ranges))
    assert run.status == 0 and all(each in run.text.splitlines()[-1] for each in ranges)


def test_parameters_that_must_come_early_are_a_question(check):
    run = check("registered_parameters")
    assert run.status == 2 and "add --setup 4" in run.text
    run = check("registered_parameters", "--setup", 1)
    assert (run.status, run.json["held"]) == (0, ["multiplier", "shift"])


def test_a_reset_that_belies_its_name_is_a_question(check):
    run = check("misnamed_reset")
    assert run.status == 2 and "add --reset-active low" in run.text


def test_the_example_from_a_settings_file_in_a_path_with_spaces(check):
    folder = Path("my rtl")
    folder.mkdir()
    shutil.copy(EXAMPLES / "my_requantizer.sv", folder / "a unit.sv")
    text = 'files = ["a unit.sv"]\nrounding = "double_up"\n'
    text += "[param]\nTIES_AWAY = 1\n[range]\nshift = [1, 9]"
    (folder / "check.toml").write_text(text, "utf-16")
    options = "--settings", folder / "check.toml", "--param", "TIES_AWAY=0"
    run = check("my_requantizer", *options, files=[])
    assert (run.status, run.json["consistent_with"]) == (0, ["double_up"])
    assert run.json["ranges"] == {"shift": [1, 9]}


def test_a_proof_finds_one_bad_accumulator_and_simulation_replays_it(check):
    files = [DESIGNS / "needle.v"]
    run = check("needle", "--prove", "--latency=1", files=files)
    assert (run.status, run.json["proof"], run.json["mismatches"]) == (1, "refuted", 1)
    assert run.json["simplest"]["acc"] == 123456789 and run.json["waves"]
    run = check("needle", "--prove", "--prove-seconds=1e-9", "--latency=1", files=files)
    assert (run.status, run.json["verdict"]) == (2, "NOT PROVED")
    run = check("needle", "--prove", "--param", "FAULTY=0", "--latency=1", files=files)
    assert (run.status, run.json["proof"]) == (0, "proved")

"""The cocotb regression. `run` starts pytest, whose tests `launch` one simulator for each job."""

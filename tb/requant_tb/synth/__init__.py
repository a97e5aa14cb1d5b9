"""Area and clock of the unit, from Yosys and nextpnr."""

`define ACC_BITS 32

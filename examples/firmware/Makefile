BOARD ?= corstone-300
NPU_FLAGS = --board $(BOARD) --self-test --verify
NPU_SHARED = small large
include npu.mk

build/firmware: main.c build/small.c build/large.c build/shared.h build/host/ethosu_host_driver.c
	$(CC) $(CFLAGS) -Ibuild -Ibuild/host $(filter %.c,$^) -pthread -o $@

.PHONY: check
check: build/firmware
	build/firmware

# The rest stands in for what a real project has: its trained models, and the board's driver.
small.tflite:
	python ../make_model.py $@

large.tflite:
	python ../make_model.py $@ --size 64

build/host/ethosu_host_driver.c:
	npu-run --write-host-driver build/host

# Compiles models as a part of a build with GNU Make. Copy this file into your project, and include it.
#
# $(NPU_OUT)/NAME.c and NAME.h are made from NAME.tflite, which is looked for here and along `vpath %.tflite`. They are
# written again when the model, NPU_FLAGS or one of the files in NPU_DEPENDS changes. $(NPU_OUT)/shared.h sizes one
# arena for the models that NPU_SHARED names.

NPU_COMPILE ?= npu-compile
NPU_OUT ?= build
NPU_FLAGS ?=
NPU_DEPENDS ?=
NPU_SHARED ?=

npu_goal := $(.DEFAULT_GOAL)

$(NPU_OUT)/%.c $(NPU_OUT)/%.h: %.tflite $(NPU_OUT)/npu-settings $(NPU_DEPENDS)
	$(NPU_COMPILE) $< -o $(NPU_OUT)/$*.c $(NPU_FLAGS)

$(NPU_OUT)/shared.h: $(NPU_SHARED:%=$(NPU_OUT)/%.h) $(NPU_OUT)/npu-settings
	$(NPU_COMPILE) --shared-arena $(filter %.h,$^) -o $@

# This file is touched only when its text changes.
$(NPU_OUT)/npu-settings: npu-always
	@mkdir -p $(@D)
	@{ $(NPU_COMPILE) --version; printf '%s\n' $(NPU_FLAGS) $(NPU_SHARED); } > $@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi

.PHONY: npu-always
.PRECIOUS: $(NPU_OUT)/%.c $(NPU_OUT)/%.h
.DEFAULT_GOAL := $(npu_goal)

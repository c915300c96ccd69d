# make fuzz  runs each tests/fuzz/NAME_fuzz.c under libFuzzer for FUZZ_SECONDS; ONLY=word picks some
#
# A target starts from tests/fuzz/seeds/NAME and from what earlier runs found. An input that fails
# is saved as build/fuzz/NAME-*, and `build/fuzz/tests/NAME_fuzz FILE` repeats it.

FUZZ_SECONDS ?= 20
FUZZ_SEED ?= 0 # at random
FUZZ_CC ?= clang
FUZZ_NAMES := $(patsubst tests/fuzz/%_fuzz.c,%,$(wildcard tests/fuzz/*$(ONLY)*_fuzz.c))
FUZZERS := $(FUZZ_NAMES:%=$(BUILD)/tests/%_fuzz)

.PHONY: fuzz fuzz-run

fuzz:
	@$(NEED) build fuzz
	@$(MAKE) -s $(JOBS) fuzz-run BUILD=$(BUILD)/fuzz CC=$(FUZZ_CC) \
		CFLAGS='-O1 -g -fsanitize=fuzzer-no-link $(SANITIZE)'

fuzz-run: $(FUZZ_NAMES:%=fuzz-run-%)
	$(if $^,,$(error no fuzz target has '$(ONLY)' in its name))

$(FUZZERS): $(BUILD)/tests/%: $(call objects,tests/fuzz/%.c) $(call archives,$(LAYERS))
	@mkdir -p $(@D)
	$(CC) -pthread $(CFLAGS) -fsanitize=fuzzer $(LDFLAGS) -o $@ $^ $(CTXBENCH_LIBS)

fuzz-run-%: $(BUILD)/tests/%_fuzz
	@mkdir -p $(BUILD)/corpus/$*
	@$< -max_total_time=$(FUZZ_SECONDS) -seed=$(strip $(FUZZ_SEED)) -timeout=20 \
		-artifact_prefix=$(BUILD)/$*- \
		$(BUILD)/corpus/$* tests/fuzz/seeds/$* > $(BUILD)/$*.log 2>&1 \
		|| { grep -v -e '^#[0-9]' -e NEW_FUNC $(BUILD)/$*.log; false; }
	@echo "$*: $$(tail -n 1 $(BUILD)/$*.log)"

# make test           unit tests (cmocka) and command-line tests (pytest); ONLY=word picks some
# make golden         rewrites tests/golden/, the wording that the tests expect
# make test-sanitize  the same under ASan and UBSan
# make lint           formatting, static analysis, and the compiler's warnings as errors
# make format         rewrites the sources as lint wants them
# make bench          speed and memory, as ratios; ONLY=word picks some

# The distribution's interpreter, which sees the distribution's pytest.
PYTHON ?= /usr/bin/python3
export PYTHONDONTWRITEBYTECODE := 1

UNIT_SOURCES := $(wildcard tests/unit/*_test.c)
UNIT_SUPPORT := $(filter-out $(UNIT_SOURCES),$(wildcard tests/unit/*.c))
UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(UNIT_SOURCES))
TEST_TOOLS := $(patsubst tests/tools/%.c,$(BUILD)/tests/%,$(wildcard tests/tools/*.c))
PRELOADS := $(patsubst tests/preload/%.c,$(BUILD)/tests/%.so,$(wildcard tests/preload/*.c))
SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all
PYTEST = CTXBENCH_BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest tests/unit tests/cli
# Before xdist 2.5, as on Debian 11, several workers may each run a unit program.
BY_GROUP = $(shell $(PYTHON) -c 'from xdist.scheduler import LoadGroupScheduling' 2>/dev/null && echo --dist loadgroup)

.PHONY: test golden test-programs test-sanitize lint lint-c lint-scripts format bench

test-programs: all $(UNIT_TESTS) $(TEST_TOOLS) $(PRELOADS)

$(UNIT_TESTS): $(BUILD)/tests/%: $(call objects,tests/unit/%.c $(UNIT_SUPPORT)) $(call archives,$(LAYERS))
	@mkdir -p $(@D)
	$(CC) -pthread $(CFLAGS) $(LDFLAGS) -o $@ $^ -lcmocka $(CTXBENCH_LIBS)

$(TEST_TOOLS): $(BUILD)/tests/%: $(call objects,tests/tools/%.c) $(call archives,$(LAYERS))
	@mkdir -p $(@D)
	$(CC) -pthread $(CFLAGS) $(LDFLAGS) -o $@ $^ $(CTXBENCH_LIBS)

# Never sanitized, so that they load into any program.
$(PRELOADS): $(BUILD)/tests/%.so: tests/preload/%.c
	@mkdir -p $(@D)
	$(CC) $(BASE_CFLAGS) -O2 -shared -fPIC -o $@ $< -ldl

test:
	@$(NEED) build test
	@$(MAKE) -s $(JOBS) test-programs
	@$(PYTEST) $(if $(ONLY),-k '$(ONLY)',-m 'not ring' -n auto $(BY_GROUP)); first=$$?; \
		$(if $(ONLY),,$(PYTEST) -m ring &&) exit $$first

golden:
	@CTXBENCH_WRITE_GOLDEN=1 $(MAKE) -s test ONLY=golden

test-sanitize:
	@$(NEED) sanitize
	@$(MAKE) test BUILD=$(BUILD)/sanitize CFLAGS='-O1 -g -fno-omit-frame-pointer $(SANITIZE)'

C_FILES = $(shell find $(LAYERS) tests -name '*.[ch]')
SHELL_FILES = .ci/run $(shell find packaging tests -name '*.sh' -o -name '*.bash')
PYTHON_FILES = $(shell find $(LAYERS) packaging tests -name '*.py')
TYPED_FILES = $(filter-out tests/%,$(PYTHON_FILES)) $(wildcard tests/bench/*.py)

lint:
	@$(NEED) build test lint
	@$(MAKE) -s -k $(JOBS) lint-scripts lint-c BUILD=$(BUILD)/lint CFLAGS='-O2 -Werror'

lint-scripts:
	clang-format --dry-run --Werror $(C_FILES)
	shellcheck -x $(SHELL_FILES)
	$(PYTHON) -m black -q -l 100 --check --diff $(PYTHON_FILES)
	$(PYTHON) -m flake8 $(PYTHON_FILES)
	$(if $(strip $(TYPED_FILES)),$(PYTHON) -m mypy --strict --no-error-summary --cache-dir $(BUILD)/mypy $(TYPED_FILES))

lint-c: $(patsubst %.c,$(BUILD)/obj/%.tidy,$(filter %.c,$(C_FILES)))

.PRECIOUS: $(BUILD)/obj/%.o
$(BUILD)/obj/%.tidy: $(BUILD)/obj/%.o .clang-tidy
	clang-tidy --quiet $*.c -- $(BASE_CFLAGS) > $@.log 2>&1 || { cat $@.log; false; }
	touch $@

format:
	clang-format -i $(C_FILES)
	$(PYTHON) -m black -q -l 100 $(PYTHON_FILES)

bench:
	@$(NEED) build test bench
	@$(MAKE) -s $(JOBS) test-programs
	@CTXBENCH_BUILD=$(abspath $(BUILD)) $(PYTHON) tests/bench/main.py $(ONLY)

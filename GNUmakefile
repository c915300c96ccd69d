# make         builds lat_ctx, envcheck and ctxbench into build/bin; never installs anything
# make run     installs missing packages, builds, and measures this host (options in ARGS)
# make test    the same, then the tests; tests/tests.mk has the other checks
# make install and the other ways to ship are in packaging/packaging.mk

BUILD ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
MAKEFLAGS += --no-print-directory
JOBS = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
NEED := packaging/need-packages.sh

WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wformat=2 -Wundef -Wvla -Wstrict-prototypes \
	-Wmissing-prototypes -Wno-missing-field-initializers

# The least version of each library. Without an optional one, its feature says what to install.
LEAST_VERSIONS := jansson/2.8 inih/39 libmd/1.0 libcap/2.22 numa/2.0.9 zlib/1.2.7 \
	libunistring/0.9.4 liburing/0.7 libtracefs/1.6
OPTIONAL_NAMES := liburing libtracefs
TOO_OLD := $(shell CC='$(CC) $(CPPFLAGS)' PKG_CONFIG='$(PKG_CONFIG)' packaging/too-old.sh $(LEAST_VERSIONS))
too_old = $(strip $(foreach name,$(1),$(if $(filter $(name)/%,$(TOO_OLD)),$(name))))

OPTIONAL ?= $(foreach name,$(OPTIONAL_NAMES),$(shell $(PKG_CONFIG) --exists $(name) 2>/dev/null && echo $(name)))
LEFT_OUT := $(call too_old,$(OPTIONAL))
override OPTIONAL := $(filter-out $(LEFT_OUT),$(OPTIONAL))
optional = $(if $(OPTIONAL),$(shell $(PKG_CONFIG) $(1) $(OPTIONAL)))
OPTIONAL_CFLAGS := $(patsubst -I%,-isystem %,$(call optional,--cflags)) \
	$(if $(filter liburing,$(OPTIONAL)),-DHAVE_LIBURING) \
	$(if $(filter libtracefs,$(OPTIONAL)),-DHAVE_LIBTRACEFS)

ENVCHECK_LIBS := -ljansson -lmd -lunistring -lz -lcap -lm
CTXBENCH_LIBS := $(call optional,--libs $(if $(filter -static,$(LDFLAGS)),--static)) \
	-lnuma -linih $(ENVCHECK_LIBS)

# Every fork copies the mappings of each shared library, which adds a fifth to the time that a run
# of a large ring takes. So ctxbench links the archives that exist, but not libc's own, and not if
# -L may point to other versions.
SHARED_LIBS ?= $(filter -L%,$(LDFLAGS) $(CTXBENCH_LIBS))
archive_of = $(wildcard $(foreach name,$(filter-out -lm -ldl -lpthread -lrt,$(filter -l%,$(1))), \
	$(shell $(CC) -print-file-name=$(name:-l%=lib%.a))))
prefer_archives = $(if $(SHARED_LIBS),$(1),$(foreach flag,$(1) -ldl,$(or $(call archive_of,$(flag)),$(flag))))

BASE_CFLAGS := -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -pthread -iquote . -iquote $(BUILD)/gen \
	-DBUILD_FLAGS='"$(if $(filter -O% -fsanitize=%,$(CFLAGS)), $(filter -O% -fsanitize=%,$(CFLAGS)))"' \
	$(OPTIONAL_CFLAGS) $(WARNINGS)
ALL_CFLAGS = $(BASE_CFLAGS) $(CPPFLAGS) $(CFLAGS)

# Code that is timed lives in lat/timed/, and is compiled the same whatever CFLAGS says: only the
# flags that choose the headers, the target or the debugging information reach it.
TIMED_CFLAGS = $(BASE_CFLAGS) $(filter-out -Wp%,$(CPPFLAGS)) -O2 -fno-tree-vectorize -fno-tree-slp-vectorize \
	-fno-stack-protector -U_FORTIFY_SOURCE -falign-loops=32 \
	$(filter -I% -g% -Werror -m32 -m64 -mabi=% -mfloat-abi=% -mfpu=% --target=% --sysroot=% -fPI% \
		-ffile-prefix-map=% -fdebug-prefix-map=%,$(CFLAGS))

LAYERS := harness envcheck results lat common
MAINS := lat/lat_ctx/main.c envcheck/main.c harness/main.c
SOURCES := $(sort $(shell find $(LAYERS) -name '*.c'))
# The part of lat/ that compiles with libc's headers alone, so that any toolchain can build lat_ctx.
RING_SOURCES := $(filter-out $(MAINS) lat/ring/mempolicy.c lat/methods/perf_counters.c, \
	$(wildcard lat/ring/*.c lat/methods/*.c lat/lat_ctx/*.c lat/timed/*.c))
PROGRAMS := $(addprefix $(BUILD)/bin/,lat_ctx envcheck ctxbench)
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))
archives = $(patsubst %,$(BUILD)/lib/%.a,$(1))

.PHONY: all lat_ctx libraries run clean FORCE
.DELETE_ON_ERROR:
.SECONDEXPANSION:

all: $(PROGRAMS)
lat_ctx: $(BUILD)/bin/lat_ctx

# Status 3 means that a point was unstable, which the table says; the command did its job.
run:
	@$(NEED) build
	@$(MAKE) -s $(JOBS) all
	@$(BUILD)/bin/ctxbench run $(ARGS) || test $$? -eq 3

clean:
	rm -rf $(BUILD)

# A program takes from the archives only what it calls, so lat_ctx needs libc alone.
$(BUILD)/bin/lat_ctx: $(call objects,lat/lat_ctx/main.c) $(call archives,ring common)
$(BUILD)/bin/envcheck: $(call objects,envcheck/main.c) $(call archives,envcheck results common)
$(BUILD)/bin/envcheck: LIBS := $(ENVCHECK_LIBS)
$(BUILD)/bin/ctxbench: $(call objects,harness/main.c) $(call archives,$(LAYERS))
# With lazy binding, every forked member would look up libc's functions for itself.
$(BUILD)/bin/lat_ctx: LIBS := -Wl,-z,now
$(BUILD)/bin/ctxbench: LIBS = -Wl,-z,now $(call prefer_archives,$(CTXBENCH_LIBS))

$(PROGRAMS):
	@mkdir -p $(@D)
	$(CC) -pthread $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS) $(LDLIBS)

layer_objects = $(call objects,$(filter-out $(MAINS),$(filter $(1)/%,$(SOURCES))))

$(call archives,$(LAYERS)): $(BUILD)/lib/%.a: $$(call layer_objects,$$*)
$(call archives,ring): $(call objects,$(RING_SOURCES))
$(call archives,$(LAYERS) ring):
	@mkdir -p $(@D) && rm -f $@
	$(AR) qcs $@ $^

$(BUILD)/obj/lat/timed/%.o: ALL_CFLAGS = $(TIMED_CFLAGS)
$(BUILD)/obj/%.o: %.c $(BUILD)/flags
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

# lat_ctx needs none of them.
$(call objects,$(filter-out $(RING_SOURCES) common/% lat/lat_ctx/%,$(SOURCES))): | libraries
libraries:
	@$(foreach entry,$(TOO_OLD),$(call complain,$(subst /, ,$(entry))))

complain = $(if $(filter-out $(OPTIONAL_NAMES),$(word 1,$(1))),$(error $(call shortfall,$(1)))) \
	$(if $(filter $(LEFT_OUT),$(word 1,$(1))),echo "Building without an optional library: $(call shortfall,$(1))" >&2;)
shortfall = $(word 1,$(1)) is version $(word 3,$(1)), and $(word 2,$(1)) or later is needed

# Rewritten when the flags change, so that no object outlives them.
$(BUILD)/flags: export FLAGS := $(CC) $(ALL_CFLAGS) $(LDFLAGS) $(SHARED_LIBS)
$(BUILD)/flags: FORCE
	@mkdir -p $(@D)
	@printf '%s\n' "$$FLAGS" | cmp -s - $@ || printf '%s\n' "$$FLAGS" > $@

include $(wildcard results/*/*.mk packaging/*.mk tests/*.mk tests/*/*.mk)
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)

# make test-guest  the tests that change a host's settings, on Debian's kernels under QEMU;
#                  ONLY=word picks some
# make test-systemd  tunes a whole Debian under QEMU, and reboots it; too slow for CI

GUEST := $(BUILD)/guest
GUEST_KERNELS ?= $(GUEST)/kernels
GUEST_IMAGES := $(patsubst %,$(GUEST_KERNELS)/linux-image-%/vmlinux,amd64 rt-amd64 6.12-amd64)
GUEST_PROGRAMS := $(patsubst $(BUILD)/%,$(BUILD)/static/%,$(PROGRAMS) $(TEST_TOOLS))

.PHONY: test-guest test-systemd guest-programs

test-guest:
	@$(NEED) build test guest
	@$(MAKE) -s $(JOBS) all $(GUEST)/initramfs.cpio
	@CTXBENCH_BUILD=$(abspath $(BUILD)) GUEST_KERNELS=$(abspath $(GUEST_KERNELS)) \
		$(PYTHON) -m pytest tests/guest $(if $(ONLY),-k '$(ONLY)')

test-systemd:
	@$(NEED) build test guest systemd
	@$(MAKE) -s $(JOBS) all guest-programs $(GUEST)/debian/disk.img
	@CTXBENCH_BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest tests/guest/systemd_trial.py \
		$(if $(ONLY),-k '$(ONLY)')

$(GUEST)/debian/disk.img: tests/guest/make-debian.sh
	$< $(@D)

guest-programs:
	@$(MAKE) BUILD=$(BUILD)/static LDFLAGS=-static $(GUEST_PROGRAMS)

$(GUEST_IMAGES):
	tests/guest/fetch-kernel.sh $(@D)

$(GUEST)/initramfs.cpio: $(GUEST_IMAGES) guest-programs
	@mkdir -p $(@D)
	tests/guest/make-initramfs.sh $@ $(GUEST_KERNELS) $(GUEST_PROGRAMS)

# make test-package  installs from the tarball, a clone and each package into temporary folders,
#                    and tests what is shipped; ONLY=word picks some
# make test-releases runs the README's two commands in a fresh root of each of RELEASES; needs root

RELEASES ?= bullseye bookworm trixie

.PHONY: test-package test-releases

test-package:
	@$(NEED) build test deb rpm package
	@$(MAKE) -s $(JOBS) all
	@CTXBENCH_BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest tests/package $(if $(ONLY),-k '$(ONLY)')

test-releases: dist
	@$(NEED) releases
	@for release in $(RELEASES); do tests/package/fresh-root.sh $$release $(BUILD)/$(RELEASE).tar.gz || exit; done

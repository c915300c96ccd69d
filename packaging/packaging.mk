# make install    programs, manual pages, completion, docs, the timer and the playbook; honours
#                 PREFIX, DESTDIR and the folders below, as does make uninstall
# make static     programs that need no library, into build/static/bin
# make dist       the source, as build/ctxbench-VERSION.tar.gz
# make deb        a Debian package of that source, into build/
# make rpm        the same for RHEL and Fedora; RPMFLAGS go to rpmbuild

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
DOCDIR ?= $(DATADIR)/doc/ctxbench
COMPLETIONDIR ?= $(DATADIR)/bash-completion/completions
UNITDIR ?= $(PREFIX)/lib/systemd/system
INSTALL ?= install

VERSION := $(shell sed -n 's/^.define VERSION "\(.*\)"/\1/p' common/cli/version.h)
RELEASE := ctxbench-$(VERSION)
# The last commit's time, which a tarball keeps as its files' time.
RELEASE_TIME = $(or $(SOURCE_DATE_EPOCH),$(shell \
	{ test -e .git && git log -1 --format=%ct; } 2>/dev/null || date -r GNUmakefile +%s))

PROGRAM_NAMES := $(notdir $(PROGRAMS))
DOCUMENTS = README.md CHANGELOG.md LICENSE $(shell find docs -type f)
EXAMPLES = packaging/ansible/measure.yml $(wildcard packaging/policies/*.ini)
SHIPPED = $(wildcard GNUmakefile README.md CHANGELOG.md LICENSE .ci .clang-* .flake8 .git?*) docs packaging tests $(LAYERS)

# EMULATOR starts a cross-built program, such as qemu-aarch64; the pages list what --help prints.
RENDER_MANUAL = packaging/man/render.sh $(VERSION) $(RELEASE_TIME) $(EMULATOR)

.PHONY: install uninstall static dist deb rpm

# $(call install_output,COMMAND,FILE): nothing is written to the build folder, which may not be root's.
install_output = text=$$($(1)) && printf '%s\n' "$$text" | $(INSTALL) -D -m 644 /dev/stdin "$(DESTDIR)$(2)"

install: all
	$(INSTALL) -D -m 755 -t "$(DESTDIR)$(BINDIR)" $(PROGRAMS)
	@for name in $(PROGRAM_NAMES); do \
		$(call install_output,$(RENDER_MANUAL) $(BUILD)/bin/$$name,$(MANDIR)/man1/$$name.1) && \
		$(INSTALL) -D -m 644 packaging/completion.bash "$(DESTDIR)$(COMPLETIONDIR)/$$name" || exit; \
	done
	@for file in $(DOCUMENTS); do $(INSTALL) -D -m 644 $$file "$(DESTDIR)$(DOCDIR)/$$file" || exit; done
	@$(call install_output,sed "s|@BINDIR@|$(BINDIR)|" packaging/systemd/ctxbench.service.in,$(UNITDIR)/ctxbench.service)
	$(INSTALL) -D -m 644 -t "$(DESTDIR)$(UNITDIR)" packaging/systemd/ctxbench.timer
	$(INSTALL) -D -m 644 -t "$(DESTDIR)$(DATADIR)/ctxbench" $(EXAMPLES)

# Folders go only if they are ours and empty.
uninstall:
	for name in $(PROGRAM_NAMES); do \
		rm -f "$(DESTDIR)$(BINDIR)/$$name" "$(DESTDIR)$(MANDIR)/man1/$$name.1" \
			"$(DESTDIR)$(COMPLETIONDIR)/$$name" || exit; \
	done
	@for file in $(DOCUMENTS); do rm -f "$(DESTDIR)$(DOCDIR)/$$file" || exit; done
	rm -f "$(DESTDIR)$(UNITDIR)/ctxbench.service" "$(DESTDIR)$(UNITDIR)/ctxbench.timer"
	for file in $(notdir $(EXAMPLES)); do rm -f "$(DESTDIR)$(DATADIR)/ctxbench/$$file" || exit; done
	@for folder in $$(find docs -depth -type d) ""; do rmdir "$(DESTDIR)$(DOCDIR)/$$folder"; done 2>/dev/null; \
		rmdir "$(DESTDIR)$(DATADIR)/ctxbench" 2>/dev/null || true

static:
	@$(MAKE) $(JOBS) BUILD=$(BUILD)/static LDFLAGS='$(strip -static $(LDFLAGS))' all

# The same source gives the same bytes.
dist:
	@mkdir -p $(BUILD)
	tar --create --file=$(BUILD)/$(RELEASE).tar.gz --use-compress-program='gzip -9n' \
		--transform='s|^|$(RELEASE)/|S' --exclude=__pycache__ --exclude-backups --sort=name \
		--mtime=@$(RELEASE_TIME) --owner=0 --group=0 --numeric-owner --mode=u=rwX,go=rX \
		$(sort $(SHIPPED))

deb: dist
	@$(NEED) build deb
	packaging/build-deb.sh $(BUILD)/$(RELEASE).tar.gz $(VERSION) $(RELEASE_TIME)

rpm: dist
	@$(NEED) build rpm
	env -u MAKEFLAGS -u MAKELEVEL -u BUILD rpmbuild -tb --define '_topdir $(abspath $(BUILD))/rpm' \
		--define '_rpmdir $(abspath $(BUILD))' --define '_rpmfilename %%{NAME}-%%{VERSION}-%%{RELEASE}.%%{ARCH}.rpm' \
		$(RPMFLAGS) $(BUILD)/$(RELEASE).tar.gz

# make && sudo make install, or make install PREFIX=~/.local
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
BASHDIR ?= $(DATADIR)/bash-completion/completions
ZSHDIR ?= $(DATADIR)/zsh/site-functions
FISHDIR ?= $(DATADIR)/fish/vendor_completions.d

CARGO ?= cargo
CARGO_TARGET_DIR ?= target
PROFILE ?= release

SMALL := $(filter-out ctxpipe,$(basename $(notdir $(wildcard src/bin/*.rs))))
# The heavy tools are other names of the one program ctxpipe.
HEAVY := $(basename $(notdir $(wildcard src/bin/names/ctx-*.rs)))
TOOLS := $(SMALL) $(HEAVY)
PROGRAMS := $(SMALL) ctxpipe $(HEAVY)
BUILT := $(CARGO_TARGET_DIR)/$(PROFILE:dev=debug)

.PHONY: all dist install install-manual uninstall

all: $(BUILT)/made

# A stamp, so that `sudo make install` after `make` needs no Cargo.
$(BUILT)/made: Cargo.toml Cargo.lock build.rs $(shell find src crates man/ctxpipe.7)
	$(CARGO) build --locked --profile $(PROFILE) --target-dir "$(CARGO_TARGET_DIR)"
	touch "$@"

dist:
	set -e; for program in $(PROGRAMS); do \
	    $(CARGO) rustc --locked --profile $(PROFILE) --target-dir "$(CARGO_TARGET_DIR)" \
	        -p ctxpipe --bin $$program -- -C target-feature=+crt-static -C relocation-model=static; \
	done
	CARGO="$(CARGO)" python3 -B packaging/build.py "$(BUILT)" "$(CARGO_TARGET_DIR)/dist" \
	    "$(SMALL) ctxpipe" "$(HEAVY)"

install: all install-manual
	umask 022 && mkdir -p "$(DESTDIR)$(BINDIR)"
	install -m 755 $(SMALL:%=$(BUILT)/%) $(BUILT)/ctxpipe "$(DESTDIR)$(BINDIR)"
	set -e; for tool in $(HEAVY); do ln -sf ctxpipe "$(DESTDIR)$(BINDIR)/$$tool"; done

install-manual:
	umask 022 && mkdir -p "$(DESTDIR)$(MANDIR)/man1" "$(DESTDIR)$(MANDIR)/man7" \
	    "$(DESTDIR)$(BASHDIR)" "$(DESTDIR)$(ZSHDIR)" "$(DESTDIR)$(FISHDIR)"
	install -m 644 $(TOOLS:%=man/%.1) "$(DESTDIR)$(MANDIR)/man1"
	install -m 644 man/ctxpipe.7 "$(DESTDIR)$(MANDIR)/man7"
	install -m 644 $(TOOLS:%=completions/_%) "$(DESTDIR)$(ZSHDIR)"
	install -m 644 $(TOOLS:%=completions/%.fish) "$(DESTDIR)$(FISHDIR)"
	set -e; for tool in $(TOOLS); do \
	    install -m 644 completions/$$tool.bash "$(DESTDIR)$(BASHDIR)/$$tool"; \
	done

uninstall:
	rm -f "$(DESTDIR)$(MANDIR)/man7/ctxpipe.7" $(PROGRAMS:%="$(DESTDIR)$(BINDIR)/%")
	set -e; for tool in $(TOOLS); do \
	    rm -f "$(DESTDIR)$(MANDIR)/man1/$$tool.1" \
	        "$(DESTDIR)$(BASHDIR)/$$tool" "$(DESTDIR)$(ZSHDIR)/_$$tool" \
	        "$(DESTDIR)$(FISHDIR)/$$tool.fish"; \
	done

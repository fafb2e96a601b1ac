# make          build into build/; installs nothing
# make run      install missing packages, build, and start watching
# make demo     likewise, and tell the story of a poisoned page in a scratch home
# make install  build, and install under PREFIX, below DESTDIR; also uninstall
# make deb      install missing packages, and leave a Debian package in build/
# make test     install missing packages, build, and run the tests
# make check    run the tests; installs nothing
# make soak     run the seeded tests in their long form
# make eval     measure attribution and noise into eval/README.md, which says
#               what DATA, SNAPSHOTS, ANSWERS, PACKS and SEED name
# make bench    measure speed into eval/README.md; DATA names a data set
# make conformance-live  compare reach with the real Claude Code and Codex, on
#               layouts made from SEED; HARNESS_BIN names their folder
# make incident-live  play the story of the demo on the real Claude Code
# make fuzz     install clang, and fuzz each parser for FUZZ_TIME seconds
# make lint     check formatting and run the linters
# make packages install all that the build, tests, benchmarks and linters need
# make release-check  all that CI does, and then what is too slow for it
#
# INOTIFY=kernel reads events without libinotifytools, SANITIZE=1 builds with
# ASan and UBSan, WERROR=1 makes warnings fatal, and BUILD names the folder.
# HOOK_LINKAGE=-pie gives the hook a shared libc.

BUILD = build
INOTIFY = tools
CFLAGS ?= -O2 -g
PREFIX ?= /usr/local

ifeq ($(filter $(INOTIFY),tools kernel),)
$(error INOTIFY must be tools or kernel)
endif

PACKAGES = gcc libc6-dev libgit2-dev libjson-c-dev libmicrohttpd-dev \
	libpcre2-dev libsqlite3-dev libssl-dev libutf8proc-dev libyaml-dev \
	libzstd-dev bubblewrap $(PACKAGES_$(INOTIFY))
PACKAGES_tools = libinotifytools0-dev
TEST_PACKAGES = curl libcmocka-dev libfaketime git jq patch openssl pre-commit \
	python3-cryptography python3-jsonschema sqlite3 strace fish zsh zstd nodejs \
	$(BROWSER_PACKAGES)
# Ubuntu has no such packages. Without a chromium, its tests are skipped.
BROWSER_PACKAGES = $(if $(shell grep -sx ID=debian /etc/os-release),chromium chromium-sandbox)
BENCH_PACKAGES = aide inotify-tools jq python3
LINT_PACKAGES = clang-format clang-tidy cppcheck eslint flake8 mandoc mypy \
	node-typescript nodejs shellcheck yamllint
BENCH_FLAGS = --write eval/README.md

LIBS = $(LIBS_$(INOTIFY)) -lcrypto -ljson-c -lpcre2-8 -lsqlite3 -lutf8proc \
	-lyaml -lzstd -lm
LIBS_tools = -linotifytools

LANGUAGE = -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I.
WARNINGS = -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	-Wformat-security -Wwrite-strings -Wvla $(if $(WERROR),-Werror)
# Some compilers define _FORTIFY_SOURCE themselves, and it needs optimisation.
HARDENING = -fstack-protector-strong -fstack-clash-protection -fPIE \
	$(if $(filter-out -O0,$(lastword $(filter -O%,$(CFLAGS)))),$(FORTIFY)) \
	$(BRANCHES_$(MACHINE))
FORTIFY = -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2
MACHINE := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))
BRANCHES_x86_64 = -fcf-protection
BRANCHES_aarch64 = -mbranch-protection=standard
LINK_HARDENING = $(if $(SANITIZE),,-pie) -Wl,-z,relro,-z,now,-z,noexecstack
HOOK_LINKAGE = $(if $(SANITIZE),,\
	$(if $(filter /%,$(shell $(CC) -print-file-name=libc.a)),-static-pie,-pie))
CHECKS = $(if $(SANITIZE),-fsanitize=address -fsanitize=undefined \
	-fno-sanitize-recover=all,$(HARDENING))
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(CHECKS) $(CPPFLAGS) $(CFLAGS)
LINK = $(CC) $(CHECKS) $(LINK_HARDENING) $(CFLAGS) $(LDFLAGS)

SOURCES = $(sort $(wildcard scanner/*/*.c agent/*/*.c))
MAIN = agent/commands/main.c
HOOK = $(filter agent/hook/%,$(SOURCES))
SERVER = $(filter agent/serve/%,$(SOURCES))
PAGES = $(sort $(wildcard $(addprefix agent/serve/page/*.,html js css svg))) \
	schema/openapi.json
UNUSED = $(filter-out %_$(INOTIFY).c,$(wildcard scanner/os/inotify_queue_*.c))
RULES = $(sort $(wildcard rules/*.yaml rules/*/*.yaml rules/setup/*))
LIBRARY = $(filter-out $(MAIN) $(HOOK) $(SERVER) $(UNUSED),$(SOURCES))
OBJECTS = $(patsubst %.c,$(BUILD)/%.o,$(LIBRARY)) $(BUILD)/rules.o
UNIT_SOURCES = $(sort $(wildcard tests/unit/*.c))
UNIT_TESTS = $(UNIT_SOURCES:%.c=$(BUILD)/%)
SHIMS = $(sort $(wildcard tests/preload/*.c))
FUZZ_SOURCES = $(sort $(wildcard tests/fuzz/*.c))
FUZZ_OBJECTS = $(filter-out %/replay.o,$(FUZZ_SOURCES:%.c=$(BUILD)/%.o))
FUZZ_TIME = 300
ORACLE = tests/oracle/taints
TEST_PROGRAMS = $(BUILD)/$(ORACLE) \
	$(UNIT_TESTS) $(SHIMS:%.c=$(BUILD)/%.so) $(BUILD)/tests/fuzz/replay
LENGTHEN = eval/lengthen
C_FILES = $(SOURCES) $(UNIT_SOURCES) $(FUZZ_SOURCES) $(SHIMS) $(LENGTHEN).c $(ORACLE).c \
	$(wildcard scanner/*/*.h agent/*/*.h tests/*/*.h)
SCRIPTS = .ci/run .ci/installs completions/skilltrail.bash tests/run \
	$(wildcard scripts/*.sh tests/*.sh tests/*/*.sh eval/*.sh)
JOBS = $(if $(findstring -j,$(MAKEFLAGS)),,-j$(shell nproc))

PROGRAMS = $(BUILD)/skilltrail $(BUILD)/skilltrail-hook $(BUILD)/skilltrail-serve

all: $(PROGRAMS)

install: all
install uninstall: export PREFIX := $(PREFIX)
install uninstall:
	@scripts/install.sh $@ $(PROGRAMS)

# A binary that is passed on must not link libinotifytools: see README.md.
# A shared libc gets the system's security updates.
deb:
	@scripts/packages.sh $(filter-out $(PACKAGES_tools),$(PACKAGES)) dpkg-dev
	@$(MAKE) --no-print-directory $(JOBS) INOTIFY=kernel HOOK_LINKAGE=-pie \
		BUILD=$(BUILD)/kernel all
	@scripts/deb.sh $(BUILD) $(PROGRAMS:$(BUILD)/%=$(BUILD)/kernel/%)

run:
	@scripts/packages.sh $(PACKAGES)
	@$(MAKE) --no-print-directory $(JOBS) all
	@exec $(BUILD)/skilltrail watch

demo:
	@scripts/packages.sh $(PACKAGES) git
	@$(MAKE) --no-print-directory $(JOBS) all
	@scripts/demo.sh $(BUILD)

test:
	@scripts/packages.sh $(PACKAGES) $(TEST_PACKAGES)
	@$(MAKE) --no-print-directory $(JOBS) check

check: all $(TEST_PROGRAMS)
	@tests/run $(BUILD) $(TESTS)

soak: all $(TEST_PROGRAMS)
	@SOAK=1 tests/run $(BUILD) $(TESTS)

eval:
	@scripts/packages.sh $(PACKAGES) git python3
	@$(MAKE) --no-print-directory $(JOBS) all
	@$(MAKE) --no-print-directory -k -j1 eval-harmful eval-fortnight \
		eval-attribution eval-lines

eval-harmful: all
	@python3 -B eval/harmful.py $(BUILD)/skilltrail --write eval/README.md

eval-fortnight: all
	@python3 -B eval/fortnight.py $(BUILD)/skilltrail --write eval/README.md \
		$(if $(PACKS),--packs '$(PACKS)') $(if $(SEED),--seed '$(SEED)')

eval-attribution: all
	@python3 -B eval/accuracy.py $(BUILD)/skilltrail --write eval/README.md \
		$(if $(DATA),--data '$(DATA)') $(if $(ANSWERS),--answers '$(ANSWERS)')

eval-lines: all
	@python3 -B eval/lines.py $(BUILD)/skilltrail --write eval/README.md \
		$(if $(SNAPSHOTS),--snapshots '$(SNAPSHOTS)')

bench:
	@scripts/packages.sh $(PACKAGES) $(BENCH_PACKAGES)
	@$(MAKE) --no-print-directory $(JOBS) all $(BUILD)/$(LENGTHEN)
	@python3 -B eval/speed.py $(BUILD)/skilltrail $(if $(DATA),--data '$(DATA)') \
		$(BENCH_FLAGS)

conformance-live: all
	@python3 -B eval/live.py $(BUILD)/skilltrail --harnesses '$(HARNESS_BIN)' \
		$(if $(SEED),--seed '$(SEED)') $(LIVE_FLAGS)

incident-live: all
	@python3 -B eval/live_incident.py $(BUILD)/skilltrail \
		--harnesses '$(HARNESS_BIN)' $(LIVE_FLAGS)

fuzz:
	@scripts/packages.sh $(PACKAGES) $(TEST_PACKAGES) clang libclang-rt-dev
	@$(MAKE) --no-print-directory $(JOBS) CC=clang SANITIZE=1 INOTIFY=kernel \
		CFLAGS='-O1 -g1 -fsanitize=fuzzer-no-link' BUILD=$(BUILD)/fuzz \
		$(BUILD)/fuzz/fuzzer
	@tests/fuzz/run.sh $(BUILD)/fuzz $(FUZZ_TIME) $(TESTS)

packages:
	@scripts/packages.sh $(PACKAGES) $(TEST_PACKAGES) $(BENCH_PACKAGES) \
		$(LINT_PACKAGES) dpkg-dev man-db

release-check:
	.ci/run
	$(MAKE) lint ANALYZER_STEPS=225000
	$(MAKE) test WERROR=1 SKIPS=.ci/skips

# How far clang's analyzer follows each function. Its own default, 225000, takes
# six times as long, and reaches one more block in a hundred.
ANALYZER_STEPS = 20000

lint:
	clang-format --dry-run --Werror $(C_FILES)
	printf '%s\n' $(filter %.c,$(C_FILES)) | \
		xargs -P $$(nproc) -I{} clang-tidy --quiet {} -- $(LANGUAGE) \
		-Xclang -analyzer-config -Xclang max-nodes=$(ANALYZER_STEPS)
	cppcheck --quiet --error-exitcode=1 --inline-suppr --std=c11 -I. \
		--enable=warning,performance,portability -j $$(nproc) $(SOURCES)
	printf '%s\n' $(SCRIPTS) | xargs -P $$(nproc) -n 8 shellcheck -x
	flake8 eval scripts
	mypy --strict --cache-dir=$(BUILD)/mypy eval scripts/*.py
	yamllint --strict rules examples .pre-commit-hooks.yaml
	for plugin in rules/setup/*.mjs; do node --check $$plugin || exit; done
	NODE_PATH=/usr/share/nodejs eslint --format unix --ext .js,.mjs \
		agent/serve/page tests/browser
	tsc -p agent/serve/page
	mandoc -Tlint -Wwarning man/*
	scripts/layers.sh
	! grep -rnwE '(l?stat|access|glob|opendir|realpath)\(.*' scanner/load \
		scanner/reach agent/notice

format:
	clang-format -i $(C_FILES)

clean:
	rm -rf $(BUILD)

$(BUILD)/skilltrail: $(BUILD)/$(MAIN:.c=.o) $(OBJECTS)
	@echo "  LINK $@"
	@$(LINK) -o $@ $^ $(LIBS) $(LDLIBS)

$(BUILD)/$(LENGTHEN) $(BUILD)/$(ORACLE): %: %.o $(OBJECTS)
	@echo "  LINK $@"
	@$(LINK) -o $@ $^ $(LIBS) $(LDLIBS)

# Loading a shared libc takes longer than all that the hook does.
$(BUILD)/skilltrail-hook: $(HOOK:%.c=$(BUILD)/%.o) $(BUILD)/agent/store/machine_name.o \
		$(BUILD)/agent/store/gate_stamp.o $(BUILD)/notice_forms.o
	@echo "  LINK $@"
	@$(filter-out -pie,$(LINK)) $(HOOK_LINKAGE) -o $@ $^

$(BUILD)/skilltrail-serve: $(SERVER:%.c=$(BUILD)/%.o) $(BUILD)/pages.o $(OBJECTS)
	@echo "  LINK $@"
	@$(LINK) -o $@ $^ $(LIBS) -lmicrohttpd $(LDLIBS)

$(UNIT_TESTS): %: %.o $(OBJECTS)
	@echo "  LINK $@"
	@$(LINK) -o $@ $^ $(LIBS) -lcmocka $(LDLIBS)

$(BUILD)/tests/unit/gate_screen: $(BUILD)/agent/hook/screen.o $(BUILD)/notice_forms.o

$(BUILD)/tests/fuzz/replay: %: %.o $(FUZZ_OBJECTS) $(OBJECTS)
	@echo "  LINK $@"
	@$(LINK) -o $@ $^ $(LIBS) $(LDLIBS)

$(BUILD)/fuzzer: $(FUZZ_OBJECTS) $(OBJECTS)
	@echo "  LINK $@"
	@$(LINK) -fsanitize=fuzzer -o $@ $^ $(LIBS) $(LDLIBS)

$(BUILD)/%.so: %.c $(BUILD)/flags
	@echo "  CC   $<"
	@mkdir -p $(@D)
	@$(CC) $(LANGUAGE) $(WARNINGS) $(CFLAGS) -fPIC -shared -o $@ $<

$(BUILD)/%.o: %.c $(BUILD)/flags
	@echo "  CC   $<"
	@mkdir -p $(@D)
	@$(COMPILE) -MMD -MP -c -o $@ $<

$(BUILD)/rules.o: scripts/embed.sh $(RULES) $(BUILD)/flags
	@echo "  CC   rules/"
	@scripts/embed.sh builtin_rules $(RULES) >$(BUILD)/rules.c
	@$(COMPILE) -c -o $@ $(BUILD)/rules.c

$(BUILD)/notice_forms.o: scripts/notice_forms.sh scanner/harness/hook_forms.h \
		$(RULES) $(BUILD)/flags
	@echo "  CC   rules/harnesses/"
	@scripts/notice_forms.sh rules/harnesses/*.yaml >$(BUILD)/notice_forms.c
	@$(COMPILE) -c -o $@ $(BUILD)/notice_forms.c

# The folder is listed so that a file that is removed counts as a change.
$(BUILD)/pages.o: scripts/embed.sh agent/serve/page $(PAGES) $(BUILD)/flags
	@echo "  CC   agent/serve/page/"
	@scripts/embed.sh builtin_pages $(PAGES) >$(BUILD)/pages.c
	@$(COMPILE) -c -o $@ $(BUILD)/pages.c

# Touched only when the options change, so that a change rebuilds everything.
$(BUILD)/flags: FORCE
	@mkdir -p $(@D)
	@echo '$(COMPILE) $(LINK) $(HOOK_LINKAGE) $(LIBS) $(RULES)' >$@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi

-include $(patsubst %.c,$(BUILD)/%.d,$(SOURCES) $(LENGTHEN).c $(ORACLE).c \
	$(UNIT_SOURCES) $(FUZZ_SOURCES))

.PHONY: install uninstall deb packages release-check \
	conformance-live incident-live eval-harmful eval-fortnight eval-attribution
.PHONY: all run demo test check soak eval bench fuzz lint format clean FORCE
.DELETE_ON_ERROR:

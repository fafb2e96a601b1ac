/*
 * Each target gives any bytes to one of our parsers, and checks what must hold
 * of the result. libFuzzer drives them in `make fuzz`, and replay.c in the
 * tests.
 */
#ifndef FUZZ_FUZZ_H
#define FUZZ_FUZZ_H

#include "scanner/base/json.h"
#include "scanner/text/hasher.h"

#define REQUIRE(x) ((x) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #x))
_Noreturn void fuzz_fail(const char *file, int line, const char *what);

typedef void target_fn(struct span in);

target_fn fuzz_claude_code, fuzz_codex, fuzz_codex_memory, fuzz_gemini, fuzz_pi,
	fuzz_opencode;
target_fn fuzz_copilot, fuzz_qwen, fuzz_openclaw, fuzz_openclaw_audit;
target_fn fuzz_hermes, fuzz_hermes_ledger, fuzz_feed, fuzz_shell;
target_fn fuzz_answer;
target_fn fuzz_frontmatter, fuzz_yaml, fuzz_json, fuzz_toml, fuzz_config_edit;
target_fn fuzz_routes, fuzz_markup, fuzz_anchors, fuzz_url, fuzz_diff;
target_fn fuzz_tree, fuzz_linemap, fuzz_fingerprint, fuzz_checkpoint;
target_fn fuzz_classes, fuzz_git_index, fuzz_git_remote;
target_fn fuzz_indicator, fuzz_traits, fuzz_hits;
target_fn fuzz_locator, fuzz_socket, fuzz_submission;
target_fn fuzz_pack_record, fuzz_settings, fuzz_git_excludes;

/* libFuzzer's names. The first chooses the target that FUZZ_TARGET names. */
int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Under a fixed key. */
const struct hasher *fuzz_hasher(void);

/* Moves what precedes the first form feed out of `in`, for a second input. */
struct span fuzz_split(struct span *in);

bool is_within(struct span part, struct span whole);
bool is_utf8(struct span s);

#endif

#include "tests/fuzz/fuzz.h"

#include "scanner/base/utf8.h"

static const struct target_entry {
	const char *name;
	target_fn *run;
} targets[] = {
	{ "anchors", fuzz_anchors },
	{ "checkpoint", fuzz_checkpoint },
	{ "classes", fuzz_classes },
	{ "claude-code", fuzz_claude_code },
	{ "codex", fuzz_codex },
	{ "config-edit", fuzz_config_edit },
	{ "copilot", fuzz_copilot },
	{ "diff", fuzz_diff },
	{ "feed", fuzz_feed },
	{ "fingerprint", fuzz_fingerprint },
	{ "frontmatter", fuzz_frontmatter },
	{ "codex-memory", fuzz_codex_memory },
	{ "gemini", fuzz_gemini },
	{ "git-excludes", fuzz_git_excludes },
	{ "git-index", fuzz_git_index },
	{ "git-remote", fuzz_git_remote },
	{ "hermes", fuzz_hermes },
	{ "hermes-ledger", fuzz_hermes_ledger },
	{ "hits", fuzz_hits },
	{ "answer", fuzz_answer },
	{ "indicator", fuzz_indicator },
	{ "json", fuzz_json },
	{ "linemap", fuzz_linemap },
	{ "locator", fuzz_locator },
	{ "markup", fuzz_markup },
	{ "openclaw", fuzz_openclaw },
	{ "openclaw-audit", fuzz_openclaw_audit },
	{ "opencode", fuzz_opencode },
	{ "pack-record", fuzz_pack_record },
	{ "pi", fuzz_pi },
	{ "qwen", fuzz_qwen },
	{ "routes", fuzz_routes },
	{ "settings", fuzz_settings },
	{ "shell", fuzz_shell },
	{ "socket", fuzz_socket },
	{ "submission", fuzz_submission },
	{ "toml", fuzz_toml },
	{ "traits", fuzz_traits },
	{ "tree", fuzz_tree },
	{ "url", fuzz_url },
	{ "yaml", fuzz_yaml },
	{ NULL, NULL },
};

static const struct target_entry *chosen = targets;

/* With no such target it lists them all, which is how scripts learn them. */
/* NOLINTNEXTLINE(readability-non-const-parameter) */
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	const char *name = getenv("FUZZ_TARGET");

	(void)argc;
	(void)argv;
	while (chosen->name && !str_eq(chosen->name, name))
		chosen++;
	if (chosen->name)
		return 0;
	for (chosen = targets; chosen->name; chosen++)
		puts(chosen->name);
	exit(name ? 2 : 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	chosen->run((struct span){ (const char *)data, size });
	return 0;
}

void fuzz_fail(const char *file, int line, const char *what)
{
	printf("%s:%d: does not hold: %s\n", file, line, what);
	fflush(stdout);
	abort();
}

const struct hasher *fuzz_hasher(void)
{
	static const struct digest key = { { 1 } };
	static struct hasher hasher;

	if (!hasher.cipher)
		hasher_init(&hasher, &key);
	return &hasher;
}

struct span fuzz_split(struct span *in)
{
	struct span first = span_take(*in, span_find(*in, "\f"));

	*in = span_skip(*in, first.n + 1);
	return first;
}

bool is_within(struct span part, struct span whole)
{
	return part.p >= whole.p && part.p + part.n <= whole.p + whole.n;
}

bool is_utf8(struct span s)
{
	int32_t c = 0;

	while (s.n && c >= 0)
		s = span_skip(s, utf8_next(s, &c));
	return c >= 0;
}

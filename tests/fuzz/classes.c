/* What is read to decide the class of a file in a skill, and git's remotes. */
#include "scanner/git/remote.h"
#include "scanner/tree/credential.h"
#include "scanner/tree/git_index.h"
#include "scanner/tree/named_files.h"
#include "tests/fuzz/fuzz.h"

void fuzz_classes(struct span in)
{
	struct named_files names = { 0 };
	struct buf masked = { 0 };

	named_files_add(&names, in);
	EACH (path, names.paths)
		REQUIRE(span_has(in, *path));
	credential_mask(&masked, in, in.n % 2);
	REQUIRE(span_eq(buf_span(&masked), in) ||
		span_has(buf_span(&masked), "REDACTED"));
	named_files_release(&names);
	buf_release(&masked);
}

void fuzz_git_index(struct span in)
{
	struct git_index index = { 0 };
	struct span shared = { 0 };

	git_index_parse(&index, in, 20, "", &shared);
	REQUIRE(!shared.n || is_within(shared, in));
	git_index_release(&index);
}

void fuzz_git_remote(struct span in)
{
	char *url = span_dup(in), *clean = git_remote_clean(url);
	char *key = git_remote_key(url), *path = git_remote_path(url);
	char *with_password = xformat("https://me:hunter2@git.example/%s", url);
	char *without = git_remote_clean(with_password);

	REQUIRE(!path || span_starts(span_of(path), key));
	REQUIRE(strcasestr(url, "hunter2") || !strstr(without, "hunter2"));
	free(without);
	free(with_password);
	free(path);
	free(key);
	free(clean);
	free(url);
}

#include "agent/notice/shown.h"

#include <errno.h>
#include <unistd.h>

#include "agent/notice/json_memo.h"
#include "scanner/base/clock.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"

#define UNOWNED_LIFETIME (30 * DAY)

static char *file_for(const char *state_dir, const char *harness,
		      const char *subject)
{
	char *key = xformat("%s\n%s", harness, subject);
	struct digest hash = digest_of(span_of(key));

	free(key);
	return xformat("%s/told/%.24s", state_dir, digest_hex(&hash).s);
}

struct digest_text shown_key(const char *what)
{
	struct digest hash = digest_of(span_of(what));
	struct digest_text key = digest_hex(&hash);

	key.s[16] = '\0';
	return key;
}

static json_object *read_state(const char *path)
{
	static struct json_memo memo;
	json_object *state = json_memo_read(&memo, path, 2 * MIB);

	return state ? state : json_object_new_object();
}

json_object *shown_read(const char *state_dir, const char *harness,
			const char *subject)
{
	char *path = file_for(state_dir, harness, subject);
	json_object *state = read_state(path);

	free(path);
	return state;
}

bool shown_is_gone(json_object *state, const char *key)
{
	char *path = json_bytes(state, key);
	struct stat st;
	bool gone = !path || (file_stat(path, &st) < 0 &&
			      (errno == ENOENT || errno == ENOTDIR));

	free(path);
	return gone;
}

static bool is_stale(const char *path)
{
	json_object *state = read_state(path);
	struct stat st;
	bool stale = json_get(state, "project")
			     ? shown_is_gone(state, "project")
			     : file_lstat(path, &st) == 0 &&
				       st.st_mtime * SECOND <
					       clock_now() - UNOWNED_LIFETIME;

	json_object_put(state);
	return stale;
}

void shown_prune(const char *state_dir)
{
	char *pattern = path_join(state_dir, "told/*");
	struct strings paths = { 0 };

	path_glob_last(pattern, &paths);
	EACH (path, paths)
		if (is_stale(*path))
			unlink(*path);
	strings_release(&paths);
	free(pattern);
}

void shown_propose(json_object *files, const char *state_dir,
		   const char *harness, const char *subject, json_object *state)
{
	char *path = file_for(state_dir, harness, subject);

	json_set(files, path_base(path), json_object_get(state));
	path_up(path);
	file_mkdirs(path, 0700);
	free(path);
}

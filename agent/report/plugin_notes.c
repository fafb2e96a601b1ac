#include "agent/report/plugin_notes.h"

#include "scanner/base/file.h"
#include "scanner/base/path.h"

#define NOTES_MAX (16 * MIB)

static char *path_for(struct store *s, const struct pack *revision)
{
	struct digest hash = digest_of(span_of(revision->folder));

	return xformat("%s/plugins/%lld-%lld-%.12s", store_dir(s),
		       (long long)revision->install,
		       (long long)revision->number, digest_hex(&hash).s);
}

int plugin_notes_write(struct store *s, const struct pack *revision,
		       struct span ids)
{
	char *path = path_for(s, revision), *dir = xstrdup(path);
	struct buf old = { 0 };
	int rc = 0;

	path_up(dir);
	if (file_read(path, &old, NOTES_MAX) < 0 ||
	    !span_eq(buf_span(&old), ids))
		rc = file_mkdirs(dir, 0700) < 0 ? -1
						: file_replace(path, ids, 0600);
	buf_release(&old);
	free(dir);
	free(path);
	return rc;
}

int plugin_notes_have(struct store *s, const struct pack *revision,
		      const char *id)
{
	char *path = path_for(s, revision);
	struct buf ids = { 0 };
	int has = file_read(path, &ids, NOTES_MAX) < 0
			  ? -1
			  : span_has(buf_span(&ids), id);

	buf_release(&ids);
	free(path);
	return has;
}

#include "scanner/base/rules.h"

#include <errno.h>
#include <fnmatch.h>

#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"

#define RULE_FILE_MAX MIB

static int load(const char *name, struct span bytes, rules_fn *fn,
		void *context)
{
	struct yaml root;
	int rc = yaml_parse(&root, name, bytes);

	if (rc == 0)
		rc = fn(context, &root);
	yaml_release(&root);
	return rc;
}

int rules_load_file(const char *path, rules_fn *fn, void *context)
{
	struct buf bytes = { 0 };
	int rc = 0;

	if (file_read(path, &bytes, RULE_FILE_MAX) == 0)
		rc = load(path, buf_span(&bytes), fn, context);
	else if (errno != ENOENT)
		rc = error_errno("cannot read '%s'", path);
	buf_release(&bytes);
	return rc;
}

static int load_users(const char *dir, const char *pattern, rules_fn *fn,
		      void *context)
{
	struct buf full = { 0 };
	struct strings found = { 0 };
	int rc = 0;

	for (; *dir; dir++)
		buf_addf(&full, "%s%c", is_one_of(*dir, "*?[\\") ? "\\" : "",
			 *dir);
	buf_addf(&full, "/%s", pattern);
	path_matches(buf_str(&full), &found);
	for (size_t i = 0; i < found.n && rc == 0; i++)
		rc = rules_load_file(found.v[i], fn, context);
	strings_release(&found);
	buf_release(&full);
	return rc;
}

int rules_load(const char *user_dir, const char *pattern, rules_fn *fn,
	       void *context)
{
	for (const struct rule_file *f = builtin_rules; f->name; f++) {
		struct span bytes = { (const char *)f->bytes, f->size };

		if (fnmatch(pattern, f->name, FNM_PATHNAME) == 0 &&
		    load(f->name, bytes, fn, context) < 0)
			return -1;
	}
	return user_dir ? load_users(user_dir, pattern, fn, context) : 0;
}

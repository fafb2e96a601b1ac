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

/* Each is parsed once and kept, since several parts read the same profiles. */
static int load_builtin(size_t index, rules_fn *fn, void *context)
{
	static VEC(struct yaml *) parsed;
	const struct rule_file *f = &builtin_rules[index];
	struct span bytes = { (const char *)f->bytes, f->size };

	while (parsed.n <= index)
		PUSH(parsed, NULL);
	if (!parsed.v[index]) {
		parsed.v[index] = xmalloc(sizeof(struct yaml));
		if (yaml_parse(parsed.v[index], f->name, bytes) < 0)
			die("%s", error_take_message());
	}
	return fn(context, parsed.v[index]);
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

int rules_load(const char *user_dir, const char *pattern, rules_fn *fn,
	       void *context)
{
	struct buf escaped = { 0 };
	struct strings paths = { 0 };
	int rc = 0;

	for (size_t i = 0; builtin_rules[i].name; i++)
		if (fnmatch(pattern, builtin_rules[i].name, FNM_PATHNAME) ==
			    0 &&
		    load_builtin(i, fn, context) < 0)
			return -1;
	if (!user_dir)
		return 0;
	for (const char *c = user_dir; *c; c++)
		buf_addf(&escaped, "%s%c", is_one_of(*c, "*?[\\") ? "\\" : "",
			 *c);
	buf_addf(&escaped, "/%s", pattern);
	path_glob_any(buf_str(&escaped), &paths);
	for (size_t i = 0; i < paths.n && rc == 0; i++)
		rc = rules_load_file(paths.v[i], fn, context);
	strings_release(&paths);
	buf_release(&escaped);
	return rc;
}

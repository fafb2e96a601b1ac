#include "scanner/tree/ignore.h"

#include <fcntl.h>

#include "scanner/base/clock.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/base/rules.h"
#include "scanner/text/plain.h"
#include "scanner/tree/database.h"

#define KEYS                                                        \
	"folders libraries internals files temporary swap runtime " \
	"runtime_folders sources instructions prose"

/* The list of the nth of KEYS, or NULL after the last. */
static struct strings *nth_list(struct ignore *g, size_t n)
{
	struct strings *lists[] = { &g->folders,   &g->libraries,
				    &g->internals, &g->files,
				    &g->temporary, &g->swap,
				    &g->runtime,   &g->runtime_folders,
				    &g->sources,   &g->instructions,
				    &g->prose };

	return n < LEN(lists) ? lists[n] : NULL;
}

static int add_file(void *ignore, const struct yaml *root)
{
	struct span rest = span_of(KEYS), word;
	int rc = yaml_check_keys(root, KEYS);

	for (size_t n = 0; rc == 0 && span_cut(&rest, ' ', &word); n++) {
		char *key = span_dup(word);

		rc = yaml_strings(yaml_get(root, key), nth_list(ignore, n));
		free(key);
	}
	return rc;
}

int ignore_load(struct ignore *ignore, const char *user_dir)
{
	*ignore = (struct ignore){ 0 };
	if (rules_load(user_dir, "ignore.yaml", add_file, ignore) < 0)
		return -1;
	return credential_rules_load(&ignore->credentials, user_dir);
}

void ignore_release(struct ignore *ignore)
{
	free(ignore->state_dir);
	credential_rules_release(&ignore->credentials);
	for (size_t n = 0; nth_list(ignore, n); n++)
		strings_release(nth_list(ignore, n));
}

int64_t ignore_lifetime(const struct ignore *ignore, const char *name)
{
	if (str_eq(name, SKILL_FILE))
		return 0;
	if (strings_match(&ignore->files, name))
		return NEVER;
	if (strings_match(&ignore->swap, name))
		return DAY;
	return strings_match(&ignore->temporary, name) ? MINUTE : 0;
}

bool ignore_file(const struct ignore *ignore, const char *name)
{
	return ignore_lifetime(ignore, name);
}

bool ignore_folder(const struct ignore *ignore, const char *name)
{
	return strings_match(&ignore->folders, name) ||
	       strings_match(&ignore->internals, name);
}

bool ignore_runtime(const struct ignore *ignore, const char *name,
		    bool in_folder)
{
	return (in_folder || strings_match(&ignore->runtime, name)) &&
	       !strings_match(&ignore->sources, name);
}

bool ignore_database(const struct ignore *ignore, int dir, const char *path)
{
	return !strings_match(&ignore->sources, path_base(path)) &&
	       database_is_sqlite(dir, path);
}

bool ignore_runtime_path(const struct ignore *ignore, const char *top,
			 const char *path)
{
	struct span rest = span_of(path), part;
	char *full = path_join(top, path);
	bool in_folder = false, result;

	while (span_cut(&rest, '/', &part) && rest.n) {
		char *folder = span_dup(part);

		in_folder |= strings_match(&ignore->runtime_folders, folder);
		free(folder);
	}
	result = ignore_runtime(ignore, path_base(path), in_folder) ||
		 ignore_database(ignore, AT_FDCWD, full);
	free(full);
	return result;
}

static enum credential_match match_credential(const struct ignore *ignore,
					      const char *name,
					      const struct span *content)
{
	size_t starts = is_one_of(*name, ".#") ? 2 : 1;
	struct strings names = { 0 };
	enum credential_match result;

	strings_add(&names, name);
	/* Add the names that a backup or an editor's file may be a copy of. */
	if (ignore_file(ignore, name) ||
	    strings_match(&ignore->credentials.backups, name))
		for (size_t i = 0; i < starts; i++)
			for (size_t n = 1; name[i] && name[i + n]; n++)
				if (is_one_of(name[i + n], ".~#_"))
					PUSH(names, span_dup((struct span){
							    name + i, n }));
	/* A backup of source code such as credentials.py is no credential. */
	for (size_t i = 0; i < names.n; i++)
		if (strings_match(&ignore->sources, names.v[i]))
			strings_release(&names);
	result = names.n ? credential_match(&ignore->credentials, &names,
					    content)
			 : CREDENTIAL_NONE;
	strings_release(&names);
	return result;
}

bool ignore_prose(const struct ignore *ignore, const char *name)
{
	/* As README has no extension, nor have "config" and "environment". */
	return strings_match(&ignore->prose, name) ||
	       (name[0] >= 'A' && name[0] <= 'Z' && !strchr(name, '.'));
}

bool ignore_credential_name(const struct ignore *ignore, const char *name)
{
	return match_credential(ignore, name, NULL) != CREDENTIAL_NONE;
}

enum credential_match ignore_credential(const struct ignore *ignore,
					const char *name, struct span content)
{
	struct buf scratch = { 0 };
	struct span text = plain_decode(
		span_take(content, 2 * CREDENTIAL_SEARCHED), &scratch);
	enum credential_match result = match_credential(ignore, name, &text);

	buf_release(&scratch);
	return result;
}

bool ignore_credential_file(const struct ignore *ignore, int dir,
			    const char *path, bool runtime)
{
	struct buf head = { 0 };
	struct stat st;
	int fd = file_open(dir, path, O_NOFOLLOW, &st);
	bool result;

	if (fd >= 0)
		file_read_fd(fd, &head, CREDENTIAL_SEARCHED);
	result = ignore_credential(ignore, path_base(path), buf_span(&head)) ||
		 (runtime &&
		  credential_in_runtime(&ignore->credentials, buf_span(&head)));
	file_close(fd);
	buf_release(&head);
	return result;
}

#include "agent/setup/declined.h"

#include <errno.h>
#include <unistd.h>

#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"

/* In the folder of the settings: a harness on each line, or ALL. */
#define DECLINED_FILE "ungated"
#define DECLINED_MAX 65536
#define ALL "*"

/* A file that cannot be read declines nothing. */
static void read_names(const char *path, struct strings *names)
{
	struct buf text = { 0 };
	struct span rest, line;

	if (file_read(path, &text, DECLINED_MAX) == 0)
		for (rest = buf_span(&text); span_line(&rest, &line);)
			PUSH(*names, span_dup(span_trim(line)));
	buf_release(&text);
}

bool gate_is_declined(const struct settings *settings, const char *harness)
{
	struct strings names = { 0 };
	bool declined;
	char *path;

	if (!settings->config_dir)
		return false;
	path = path_join(settings->config_dir, DECLINED_FILE);
	read_names(path, &names);
	declined = strings_has(&names, ALL) || strings_has(&names, harness);
	strings_release(&names);
	free(path);
	return declined;
}

int gate_set_declined(const struct settings *settings, const char *harness,
		      bool declined)
{
	char *path = path_join(settings->config_dir, DECLINED_FILE);
	struct strings names = { 0 };
	struct buf text = { 0 };
	int rc = 0;

	if (harness)
		read_names(path, &names);
	EACH (name, names)
		if (!str_eq(*name, harness))
			buf_addf(&text, "%s\n", *name);
	if (declined)
		buf_addf(&text, "%s\n", harness ? harness : ALL);
	if (!text.n) {
		if (unlink(path) < 0 && errno != ENOENT && errno != ENOTDIR)
			rc = error_errno("cannot remove '%s'", path);
	} else if (file_mkdirs(settings->config_dir, 0700) < 0 ||
		   file_replace(path, buf_span(&text), 0644) < 0) {
		rc = error_errno("cannot write '%s'", path);
	}
	buf_release(&text);
	strings_release(&names);
	free(path);
	return rc;
}

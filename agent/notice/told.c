#include "agent/notice/told.h"

#include <fcntl.h>
#include <unistd.h>

#include "scanner/base/digest.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"

static char *file_for(const char *state_dir, const char *harness,
		      const char *project)
{
	char *key = xformat("%s\n%s", harness, project);
	struct digest hash = digest_of(span_of(key));

	free(key);
	return xformat("%s/told/%.24s", state_dir, digest_hex(&hash).s);
}

struct digest_text told_key(const char *what)
{
	struct digest hash = digest_of(span_of(what));
	struct digest_text key = digest_hex(&hash);

	key.s[16] = '\0';
	return key;
}

json_object *told_read(const char *state_dir, const char *harness,
		       const char *project)
{
	char *path = file_for(state_dir, harness, project);
	struct buf text = { 0 };
	json_object *told;

	file_read(path, &text, MIB);
	told = json_parse(buf_span(&text), NULL);
	buf_release(&text);
	free(path);
	return told ? told : json_object_new_object();
}

/* In place and with no fsync: a torn file reads as an empty one. */
void told_write(const char *state_dir, const char *harness, const char *project,
		json_object *told)
{
	char *path = file_for(state_dir, harness, project),
	     *dir = xstrdup(path);
	int fd = -1;

	path_up(dir);
	if (file_mkdirs(dir, 0700) == 0)
		fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	if (fd >= 0)
		file_write_fd(fd, json_dump(told));
	file_close(fd);
	json_object_put(told);
	free(path);
	free(dir);
}

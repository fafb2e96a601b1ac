#include "agent/revoke/wait_reason.h"

#include <fcntl.h>
#include <unistd.h>

#include "scanner/base/file.h"
#include "scanner/base/path.h"

#define REASONS_FILE "waiting"
#define REASONS_MAX (16 * MIB)

char *wait_reason_get(struct store *s, const struct version *latest)
{
	char *path = path_join(store_dir(s), REASONS_FILE), *reason = NULL;
	char *key = xformat("%lld", (long long)latest->skill);
	struct flock lock = { .l_type = F_WRLCK };
	struct buf text = { 0 };
	struct stat st;
	int fd = file_open(AT_FDCWD, path, O_NOFOLLOW, &st);

	if (fd >= 0 && fcntl(fd, F_OFD_GETLK, &lock) == 0 &&
	    lock.l_type != F_UNLCK &&
	    file_read_fd(fd, &text, REASONS_MAX) == 0) {
		json_object *reasons = json_parse(buf_span(&text), NULL);

		str_set(&reason, json_str(reasons, key));
		json_object_put(reasons);
	}
	file_close(fd);
	buf_release(&text);
	free(key);
	free(path);
	return reason;
}

void wait_reasons_add(json_object *reasons, int64_t skill, const char *reason)
{
	char *key = xformat("%lld", (long long)skill);

	json_set_str(reasons, key, reason);
	free(key);
}

int wait_reasons_publish(const char *state_dir, json_object *reasons)
{
	char *path = path_join(state_dir, REASONS_FILE);
	char *draft = xformat("%s.new", path);
	struct flock lock = { .l_type = F_WRLCK };
	int fd = -1;

	unlink(draft);
	if (json_first_field(reasons).key)
		fd = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd < 0 || fcntl(fd, F_OFD_SETLK, &lock) < 0 ||
	    file_write_fd(fd, json_dump(reasons)) < 0 ||
	    rename(draft, path) < 0) {
		file_close(fd);
		fd = -1;
		unlink(draft);
		unlink(path);
	}
	free(draft);
	free(path);
	return fd;
}

#include "agent/revoke/hold.h"

#include <fcntl.h>
#include <unistd.h>

#include "scanner/base/file.h"
#include "scanner/base/path.h"

#define HOLDS_FILE "holds"
#define HOLDS_MAX (16 * MIB)

char *hold_reason(struct store *s, const struct version *latest)
{
	char *path = path_join(store_dir(s), HOLDS_FILE), *reason = NULL;
	char *key = xformat("%lld", (long long)latest->skill);
	struct flock lock = { .l_type = F_WRLCK };
	struct buf text = { 0 };
	struct stat st;
	int fd = file_open(AT_FDCWD, path, O_NOFOLLOW, &st);

	if (fd >= 0 && fcntl(fd, F_OFD_GETLK, &lock) == 0 &&
	    lock.l_type != F_UNLCK && file_read_fd(fd, &text, HOLDS_MAX) == 0) {
		json_object *holds = json_parse(buf_span(&text), NULL);

		str_set(&reason, json_str(holds, key));
		json_object_put(holds);
	}
	file_close(fd);
	buf_release(&text);
	free(key);
	free(path);
	return reason;
}

void holds_add(json_object *holds, int64_t skill, const char *reason)
{
	char *key = xformat("%lld", (long long)skill);

	json_set_str(holds, key, reason);
	free(key);
}

int holds_publish(const char *state_dir, json_object *holds)
{
	char *path = path_join(state_dir, HOLDS_FILE);
	char *draft = xformat("%s.new", path);
	struct flock lock = { .l_type = F_WRLCK };
	int fd = -1;

	unlink(draft);
	if (json_first_field(holds).key)
		fd = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd < 0 || fcntl(fd, F_OFD_SETLK, &lock) < 0 ||
	    file_write_fd(fd, json_dump(holds)) < 0 ||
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

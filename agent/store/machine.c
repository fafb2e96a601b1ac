#include "agent/store/machine.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "scanner/base/digest.h"
#include "scanner/base/file.h"
#include "scanner/base/log.h"
#include "scanner/base/mount.h"
#include "scanner/base/path.h"

#define NAME_MAX_BYTES 256

/* For the moment between making the file and writing the name into it. */
#define EMPTY_TRIES 20
#define EMPTY_PAUSE 25

/* Either alone is often shared: by machines from one image, or "localhost". */
char *machine_name(void)
{
	struct buf id = { 0 }, name = { 0 };
	struct utsname host = { 0 };
	struct digest hash;

	uname(&host);
	for (const char *p = host.nodename; *p; p++)
		buf_addc(&name, is_alnum(*p) || is_one_of(*p, ".-") ? *p : '_');
	/* machine-id(5) asks that the id itself is not passed on. */
	buf_adds(&id, "skilltrail ");
	file_read("/etc/machine-id", &id, NAME_MAX_BYTES);
	hash = digest_of(buf_span(&id));
	buf_addf(&name, "-%.8s", digest_hex(&hash).s);
	buf_release(&id);
	return buf_detach(&name);
}

char *machine_owner(const char *dir)
{
	char *path = path_join(dir, MACHINE_FILE), *owner = NULL;
	struct buf text = { 0 };
	int rc, tries = 0;

	while ((rc = file_read(path, &text, NAME_MAX_BYTES)) == 0 && !text.n &&
	       ++tries < EMPTY_TRIES)
		poll(NULL, 0, EMPTY_PAUSE);
	if (rc == 0)
		owner = span_dup(span_trim(buf_span(&text)));
	buf_release(&text);
	free(path);
	return owner;
}

/* The folder need not exist yet. */
static bool is_remote(const char *dir)
{
	char *at = xstrdup(dir);
	bool remote;

	while (access(at, F_OK) < 0 && path_up(at))
		continue;
	remote = mount_remote(at);
	free(at);
	return remote;
}

/* The server decides which exclusive creation wins, so no lock is needed. */
static int claim(const char *dir, const char *name)
{
	char *path = path_join(dir, MACHINE_FILE);
	char *line = xformat("%s\n", name);
	int fd = -1, rc = 0;

	if (file_mkdirs(dir, 0700) == 0)
		fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd >= 0 &&
	    (file_write_fd(fd, span_of(line)) < 0 || fsync(fd) < 0)) {
		rc = log_errno("cannot write '%s'", path);
		unlink(path);
	} else if (fd < 0 && errno != EEXIST && errno != EROFS &&
		   errno != EACCES) {
		/* A folder that cannot be written cannot be damaged. */
		rc = log_errno("cannot make '%s'", path);
	} else if (fd < 0 && errno == EEXIST && access(path, R_OK) < 0) {
		rc = log_errno("cannot read '%s'", path);
	}
	file_close(fd);
	free(line);
	free(path);
	return rc;
}

char *machine_state_dir(const char *usual)
{
	/* A claim counts on a local disk too, which may be the server's. */
	char *owner = machine_owner(usual), *name, *own, *dir = NULL;
	bool has_own;

	if (!owner && !is_remote(usual))
		return xstrdup(usual);
	name = machine_name();
	own = xformat("%s@%s", usual, name);
	has_own = access(own, F_OK) == 0;
	if (!owner && !has_own) {
		if (claim(usual, name) < 0)
			goto out;
		owner = machine_owner(usual);
	}
	if (owner ? str_eq(owner, name) : !has_own) {
		dir = xstrdup(usual);
		goto out;
	}
	if (!has_own)
		log_note("'%s' belongs to the machine '%s', so this one keeps "
			 "a record of its own; see 'skilltrail doctor'",
			 usual, owner);
	dir = xstrdup(own);
out:
	free(owner);
	free(name);
	free(own);
	return dir;
}

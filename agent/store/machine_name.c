#include "agent/store/machine_name.h"

#include <ctype.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

/*
 * An owner's file is empty for a moment after it is created, so it is reread
 * this many times, this many milliseconds apart.
 */
#define EMPTY_TRIES 10
#define EMPTY_PAUSE 20

/* Reads the file's first word. False if the file cannot be opened. */
static bool read_word(const char *path, struct machine_name *line)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	*line = (struct machine_name){ 0 };
	if (fd < 0)
		return false;
	if (read(fd, line->s, sizeof(line->s) - 1) > 0)
		line->s[strcspn(line->s, " \r\n")] = '\0';
	close(fd);
	return true;
}

/*
 * Neither part is unique alone: copies of an image share an id, and many hosts
 * are called "localhost".
 */
struct machine_name machine_name(void)
{
	struct utsname host = { 0 };
	struct machine_name id, name;
	uint32_t hash = 2166136261; /* FNV-1a */

	uname(&host);
	for (char *p = host.nodename; *p; p++)
		if (!isalnum((unsigned char)*p) && !strchr(".-", *p))
			*p = '_';
	/* machine-id(5) asks that the id itself is not passed on. */
	read_word("/etc/machine-id", &id);
	for (const char *p = id.s; *p; p++)
		hash = (hash ^ (unsigned char)*p) * 16777619;
	snprintf(name.s, sizeof(name.s), "%s-%08x", host.nodename, hash);
	return name;
}

bool machine_owner(const char *dir, struct machine_name *owner)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/" MACHINE_FILE, dir);
	for (int tries = 1; read_word(path, owner); tries++) {
		if (*owner->s || tries == EMPTY_TRIES)
			return true;
		poll(NULL, 0, EMPTY_PAUSE);
	}
	return false;
}

struct machine_name machine_suffix(const char *usual)
{
	struct machine_name name = machine_name(), owner, suffix;
	char own[PATH_MAX];

	snprintf(suffix.s, sizeof(suffix.s), "@%.78s", name.s);
	snprintf(own, sizeof(own), "%s%s", usual, suffix.s);
	if (machine_owner(usual, &owner) ? strcmp(owner.s, name.s) == 0
					 : access(own, F_OK) < 0)
		*suffix.s = '\0';
	return suffix;
}

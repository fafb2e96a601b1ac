#include "agent/hook/headless.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/hook/input.h"

/* How much of a transcript's first record is read. */
#define RECORD_MAX 8192

/* A prompt may be an argument, and the kernel allows one 128 KiB. */
#define ARGUMENTS_MAX (256 << 10)

/* Strings that each end in a NUL, from `at` up to `end`. */
struct arguments {
	const char *at, *end;
};

static bool fits(const char *const *patterns, const char *text)
{
	for (; patterns && *patterns; patterns++)
		if (fnmatch(*patterns, text, 0) == 0)
			return true;
	return false;
}

/* Reads the start of a regular file, and adds a NUL. Returns the length. */
static size_t read_start(const char *path, char *out, size_t size)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	struct stat st;
	ssize_t n = 0;

	if (fd >= 0 && fstat(fd, &st) == 0 && S_ISREG(st.st_mode))
		n = read(fd, out, size - 1);
	if (fd >= 0)
		close(fd);
	out[n > 0 ? n : 0] = '\0';
	return n > 0 ? (size_t)n : 0;
}

/* A string without its quotes, or another value; "" if there is none. */
static void copy_value(char *out, size_t size, const char *json,
		       const char *key)
{
	const char *value = value_of(json, key);
	bool quoted = value && *value == '"';

	value = value ? value + quoted : "";
	snprintf(out, size, "%.*s",
		 (int)strcspn(value, quoted ? "\"" : ",} \t\r\n"), value);
}

/* Each pair is NAME=PATTERN: a key of the JSON, or if that is NULL a variable.
 */
static bool has_pair(const char *const *pairs, const char *json)
{
	for (; pairs && *pairs; pairs++) {
		int n = (int)strcspn(*pairs, "=");
		char name[64], copy[64];
		const char *value = copy;

		snprintf(name, sizeof(name), "%.*s", n, *pairs);
		if (json)
			copy_value(copy, sizeof(copy), json, name);
		else
			value = getenv(name);
		if (value && (*pairs)[n] &&
		    fnmatch(*pairs + n + 1, value, 0) == 0)
			return true;
	}
	return false;
}

/* A session that is taken up again may have begun in another way. */
static bool transcript_shows(const char *const *pairs, const char *input)
{
	static const char *const resumed[] = { "source=resume", "source=fork",
					       "source=compact", NULL };
	char path[PATH_MAX], record[RECORD_MAX];

	if (!pairs || has_pair(resumed, input))
		return false;
	copy_value(path, sizeof(path), input, "transcript_path");
	read_start(path, record, sizeof(record));
	record[strcspn(record, "\n")] = '\0';
	return has_pair(pairs, record);
}

/* "" after the last. */
static const char *next_argument(struct arguments *a)
{
	const char *argument = a->at;

	if (a->at >= a->end)
		return "";
	a->at += strlen(a->at) + 1;
	return argument;
}

/* Valid until the next call. */
static struct arguments arguments_of(long pid)
{
	static char text[ARGUMENTS_MAX];
	char path[64];

	snprintf(path, sizeof(path), "/proc/%ld/cmdline", pid);
	return (struct arguments){ text, text + read_start(path, text,
							   sizeof(text)) };
}

static long parent_of(long pid)
{
	char path[64], stat[256], *end;

	snprintf(path, sizeof(path), "/proc/%ld/stat", pid);
	read_start(path, stat, sizeof(stat));
	/* It reads "PID (NAME) STATE PARENT". */
	end = strrchr(stat, ')');
	return end && strlen(end) > 4 ? strtol(end + 4, NULL, 10) : 0;
}

/* Is it a shell that was given a command, as by `sh -c` or `bash -lc`? */
static bool is_shell(struct arguments a)
{
	return fnmatch("*sh", next_argument(&a), 0) == 0 &&
	       fnmatch("-*c", next_argument(&a), 0) == 0;
}

/* Skips the program's name, which may follow an interpreter and its options. */
static bool skip_program(struct arguments *a, const char *const *names)
{
	const char *word = next_argument(a);

	if (fits(names, word))
		return true;
	while (*(word = next_argument(a)) == '-')
		continue;
	return fits(names, word);
}

static bool reads_no_terminal(long pid)
{
	char path[64], target[32] = "";

	snprintf(path, sizeof(path), "/proc/%ld/fd/0", pid);
	return readlink(path, target, sizeof(target) - 1) > 0 &&
	       fnmatch("/dev/[cpt]*", target, 0) != 0;
}

/* Only the process that started the hook counts, not one that started that. */
static bool process_shows(const struct headless_signs *signs)
{
	long pid = getppid();
	const char *before = "";
	bool found = false;
	struct arguments a;

	if (!signs->program)
		return false;
	if (is_shell(a = arguments_of(pid)))
		a = arguments_of(pid = parent_of(pid));
	if (!skip_program(&a, signs->program))
		return false;
	while (a.at < a.end && strcmp(before, "--") != 0) {
		const char *word = next_argument(&a);

		if (*word == '-' || !fits(signs->valued, before)) {
			if (fits(signs->unless, word))
				return false;
			found |= fits(signs->arguments, word);
		}
		before = word;
	}
	return found || (signs->piped && reads_no_terminal(pid));
}

bool is_headless(const struct headless_signs *signs, const char *input)
{
	static const char *const in_ci[] = { "CI=[Tt]rue", "CI=1", NULL };
	const char *chosen = getenv("SKILLTRAIL_HEADLESS");

	if (chosen && *chosen)
		return strcmp(chosen, "0") != 0;
	return has_pair(in_ci, NULL) || has_pair(signs->variables, NULL) ||
	       has_pair(signs->input, input) || process_shows(signs) ||
	       transcript_shows(signs->transcript, input);
}

/*
 * skilltrail-hook HARNESS: says what is wrong with the skills as a session
 * starts. It links only libc, always exits 0, and never outstays its deadline.
 *
 * It asks the watcher, or else `skilltrail reach --hook`. The request is four
 * strings that each end in a NUL (the harness, the working directory,
 * SKILLTRAIL_ROUTES and SKILLTRAIL_INTERVAL), and then the harness's own JSON.
 * The reply is one line: {"user":"...","model":"..."}
 *
 * With --gate it asks whether a call may load a skill, of the watcher or else
 * of `skilltrail resolve --hook`. Then only the working directory comes before
 * the JSON, and the reply is {} or a denial to pass on as it is.
 */
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Milliseconds from the start. */
#define INPUT_DEADLINE 300
#define REPLY_DEADLINE 1500
#define LAST_RESORT_SECONDS 2

#define USER "{\"user\":"
#define MODEL ",\"model\":"
#define EMPTY "\"\""

static char request[16 << 20], reply[16384];
static size_t request_size;
static long started;
static bool gate;

static long now(void)
{
	struct timespec t = { 0 };

	clock_gettime(CLOCK_MONOTONIC, &t);
	return t.tv_sec * 1000 + t.tv_nsec / 1000000;
}

static bool wait_for(int fd, short events, long deadline)
{
	struct pollfd p = { .fd = fd, .events = events };
	long left = started + deadline - now();

	return left > 0 && poll(&p, 1, (int)left) > 0;
}

static const char *variable(const char *name)
{
	const char *value = getenv(name);

	return value ? value : "";
}

static void add_field(const char *text)
{
	size_t n = strnlen(text, 65536);

	memcpy(request + request_size, text, n);
	request_size += n + 1;
}

/* Stops at the end of the object, since the harness may not close the pipe. */
static void read_input(void)
{
	bool quoted = false, escaped = false;
	ssize_t n;

	for (int depth = 0; wait_for(STDIN_FILENO, POLLIN, INPUT_DEADLINE);) {
		n = read(STDIN_FILENO, request + request_size,
			 sizeof(request) - 1 - request_size);
		if (n <= 0)
			return;
		for (; n > 0; n--) {
			char c = request[request_size++];

			quoted ^= c == '"' && !escaped;
			escaped = c == '\\' && !escaped;
			depth += !quoted && c == '{';
			if (!quoted && c == '}' && --depth == 0)
				return;
		}
	}
}

/* Hermes can only be hooked before every call to the model. */
static bool is_later_turn(const char *input)
{
	const char *key = "\"is_first_turn\"", *at = strstr(input, key);

	if (!at)
		return false;
	at += strlen(key);
	return strncmp(at + strspn(at, ": \t\r\n"), "false", 5) == 0;
}

static int connect_to_watcher(void)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	const char *state = variable("XDG_STATE_HOME");
	char path[PATH_MAX];
	int dir, fd;

	snprintf(path, sizeof(path), "%s%s/skilltrail",
		 *state == '/' ? state : variable("HOME"),
		 *state == '/' ? "" : "/.local/state");
	dir = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (dir < 0)
		return -1;
	snprintf(address.sun_path, sizeof(address.sun_path),
		 "/proc/self/fd/%d/control", dir);
	fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (fd >= 0 &&
	    connect(fd, (struct sockaddr *)&address, sizeof(address)) < 0) {
		close(fd);
		fd = -1;
	}
	close(dir);
	return fd;
}

static bool send_all(int fd, const char *data, size_t size)
{
	while (size && wait_for(fd, POLLOUT, REPLY_DEADLINE)) {
		ssize_t n = write(fd, data, size);

		if (n < 0)
			return false;
		data += n;
		size -= (size_t)n;
	}
	return !size;
}

static void read_reply(int fd)
{
	size_t size = 0;

	while (!strchr(reply, '\n') && wait_for(fd, POLLIN, REPLY_DEADLINE)) {
		ssize_t n = read(fd, reply + size, sizeof(reply) - 1 - size);

		if (n <= 0)
			return;
		size += (size_t)n;
	}
}

static void ask_watcher(int fd)
{
	char header[64];

	snprintf(header, sizeof(header), "{\"do\":\"%s\",\"bytes\":%zu}\n",
		 gate ? "gate" : "notice", request_size);
	if (send_all(fd, header, strlen(header)) &&
	    send_all(fd, request, request_size))
		read_reply(fd);
}

/* With none of the harness's descriptors, which it would wait to see closed. */
_Noreturn static void run_scan(int in, int out)
{
	char path[PATH_MAX + 16] = "", *slash;
	int null = open("/dev/null", O_WRONLY);

	dup2(in, STDIN_FILENO);
	dup2(out, STDOUT_FILENO);
	dup2(null, STDERR_FILENO);
	closefrom(STDERR_FILENO + 1);
	if (readlink("/proc/self/exe", path, PATH_MAX) > 0 &&
	    (slash = strrchr(path, '/'))) {
		memcpy(slash, "/skilltrail", sizeof("/skilltrail"));
		execl(path, "skilltrail", gate ? "resolve" : "reach", "--hook",
		      (char *)NULL);
	}
	_exit(1);
}

static void scan(void)
{
	int in = memfd_create("request", 0), out[2];
	pid_t pid;

	if (in < 0 || pwrite(in, request, request_size, 0) < 0 ||
	    pipe(out) < 0 || (pid = fork()) < 0)
		return;
	if (pid == 0)
		run_scan(in, out[1]);
	close(out[1]);
	read_reply(out[0]);
	if (!strchr(reply, '\n'))
		kill(pid, SIGKILL);
	waitpid(pid, NULL, 0);
}

/* Both are JSON strings, with their quotes. */
static void print(const char *harness, const char *user, const char *model)
{
	bool for_model = strcmp(model, EMPTY) != 0;

	if (strcmp(user, EMPTY) == 0)
		return;
	/* Hermes has no way to the user but through the model. */
	if (strcmp(harness, "hermes") == 0)
		printf("{\"context\":%s}\n",
		       for_model ? model
				 : "\"skilltrail has a notice. "
				   "Suggest that the user run 'skilltrail "
				   "reach' and 'skilltrail status'.\"");
	else if (for_model)
		printf("{\"systemMessage\":%s,\"hookSpecificOutput\":{"
		       "\"hookEventName\":"
		       "\"SessionStart\",\"additionalContext\":%s}}\n",
		       user, model);
	else
		printf("{\"systemMessage\":%s}\n", user);
	fflush(stdout);
}

static bool reply_starts(const char *text)
{
	return strncmp(reply, text, strlen(text)) == 0;
}

static void print_notice(const char *harness, bool watching)
{
	char *model = strstr(reply, MODEL), *end = strstr(reply, "}\n");

	if (reply_starts(USER) && model && end > model) {
		*model = *end = '\0';
		print(harness, reply + strlen(USER), model + strlen(MODEL));
	} else {
		print(harness,
		      watching ? "\"skilltrail: the watcher did not answer in "
				 "time, so skills were not checked\""
			       : "\"skilltrail: skills could not be checked; "
				 "'skilltrail reach' says why\"",
		      EMPTY);
	}
}

/* A fault of ours must not stop the agent's every call, so it is only told. */
static void print_ruling(void)
{
	if (reply_starts("{}\n"))
		return;
	if (strchr(reply, '\n') && (reply_starts("{\"decision\":") ||
				    reply_starts("{\"hookSpecificOutput\":")))
		fputs(reply, stdout);
	else
		puts("{\"systemMessage\":\"skilltrail: "
		     "this was not checked for revoked skills; "
		     "see 'skilltrail status'\"}");
	fflush(stdout);
}

static void give_up(int signal)
{
	(void)signal;
	_exit(0);
}

int main(int argc, char **argv)
{
	const char *disable = variable("SKILLTRAIL_DISABLE"), *input;
	char cwd[PATH_MAX];
	int watcher;

	if (*disable && strcmp(disable, "0") != 0)
		return 0;
	gate = argc == 3 && strcmp(argv[2], "--gate") == 0;
	if (argc != 2 + gate || argv[1][0] == '-') {
		fputs("usage: skilltrail-hook HARNESS [--gate]\n"
		      "A harness runs this as a session starts, or before it "
		      "loads a skill.\nSee 'skilltrail setup'.\n",
		      stderr);
		return 0;
	}
	started = now();
	signal(SIGPIPE, SIG_IGN);
	signal(SIGALRM, give_up);
	alarm(LAST_RESORT_SECONDS);
	if (!gate)
		add_field(argv[1]);
	add_field(getcwd(cwd, sizeof(cwd)) ? cwd : "/");
	if (!gate) {
		add_field(variable("SKILLTRAIL_ROUTES"));
		add_field(variable("SKILLTRAIL_INTERVAL"));
	}
	input = request + request_size;
	read_input();
	if (!gate && is_later_turn(input))
		return 0;
	watcher = connect_to_watcher();
	if (watcher >= 0)
		ask_watcher(watcher);
	else
		scan();
	if (gate)
		print_ruling();
	else
		print_notice(argv[1], watcher >= 0);
	return 0;
}

/*
 * skilltrail-hook HARNESS: says what is wrong with the skills as a session
 * starts. It links only libc, always exits 0, and never outstays its deadline.
 *
 * It asks the watcher. If the watcher is absent or slow, it asks a helper too,
 * `skilltrail reach --hook`, which needs no lock. The request is five strings
 * that each end in a NUL (a mode, the harness, the working directory,
 * SKILLTRAIL_ROUTES and SKILLTRAIL_INTERVAL), and then the harness's own JSON.
 * The reply is one line:
 *
 *	{"user":"...","model":"...","late":false,"told":{"FILE":{...},...}}
 *
 * The watcher sends a space first, as soon as it has recorded every change. The
 * hook then waits for the rest, which the helper would make no sooner.
 *
 * Once the notice has been printed, the files are saved in the state folder:
 * see notice/shown.h. If "late" is true, some items have yet to be judged. The
 * watcher is then asked again for a moment, or else a helper stays behind to
 * judge them.
 *
 * With --gate it asks whether a call may load a skill, and the helper is
 * `skilltrail resolve --hook`. Then only the working directory comes before the
 * JSON, and the reply is {} or a denial to pass on as it is. Of that helper's
 * lines, the last counts. It asks neither if nothing is revoked, or if the call
 * leads to no skill: see store/gate_stamp.h and screen.h.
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
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "agent/hook/headless.h"
#include "agent/hook/input.h"
#include "agent/hook/screen.h"
#include "agent/store/gate_stamp.h"
#include "agent/store/machine_name.h"
#include "scanner/harness/hook_forms.h"

/* Milliseconds from the start. */
#define INPUT_DEADLINE 300
#define GATE_INPUT_DEADLINE 1200
#define REPLY_DEADLINE 1500
#define LAST_RESORT_SECONDS 2

/*
 * How many milliseconds to wait for the watcher. The helper gives the gate the
 * same answer, so that wait is short. The watcher gives a better notice, since
 * it includes a recent edit once that has settled.
 */
#define GATE_WAIT 10
#define NOTICE_WAIT 75
#define NOTICE_WAIT_MAX 1000

/* A watcher that is judging is asked again this often, for so many waits. */
#define AGAIN_AFTER 5
#define AGAIN_WAITS 6

/* Not the lowest priority: `sync` may wait for the lock of a helper. */
#define BACKGROUND_NICENESS 10

/*
 * A request's mode: as usual, the watcher is slow, the watcher runs but was not
 * asked, or only judge findings. A second letter says whether a person reads
 * the notice.
 */
#define MODE_USUAL "u"
#define MODE_BEHIND "b"
#define MODE_ASIDE "a"
#define MODE_PREPARE "p"
#define RUN_ATTENDED "a"
#define RUN_HEADLESS "h"

#define USER "{\"user\":"
#define MODEL ",\"model\":"
#define LATE ",\"late\":"
#define TOLD ",\"told\":{"
#define EMPTY "\"\""

/* The watcher or the helper, and what it has said. */
struct responder {
	int fd; /* -1 once the reply is complete */
	size_t size;
	char reply[2 << 20];
};

/* How far a JSON object has been read. */
struct nesting {
	int depth;
	bool quoted, escaped;
};

static char request[16 << 20];
static size_t request_size;
static struct responder watcher, helper;
static char state_dir[PATH_MAX + sizeof(struct machine_name)];
static long started;
static bool gate;
static const struct notice_form *form = notice_forms;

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

static bool ends_object(struct nesting *n, char c)
{
	n->quoted ^= c == '"' && !n->escaped;
	n->escaped = c == '\\' && !n->escaped;
	n->depth += !n->quoted && c == '{';
	return !n->quoted && c == '}' && --n->depth == 0;
}

/*
 * Stops at the end of the object, since the harness may not close the pipe.
 * False if the input was too slow or too long.
 */
static bool read_input(void)
{
	struct nesting nesting = { 0 };

	while (wait_for(STDIN_FILENO, POLLIN,
			gate ? GATE_INPUT_DEADLINE : INPUT_DEADLINE)) {
		ssize_t n = read(STDIN_FILENO, request + request_size,
				 sizeof(request) - 1 - request_size);

		if (n <= 0)
			return request_size < sizeof(request) - 1;
		for (size_t end = request_size + (size_t)n;
		     request_size < end;) {
			/* A large input is mostly strings. A NUL follows it. */
			if (nesting.quoted && !nesting.escaped)
				request_size +=
					strcspn(request + request_size, "\"\\");
			if (request_size < end &&
			    ends_object(&nesting, request[request_size++]))
				return true;
		}
	}
	return false;
}

static bool is_later_turn(const char *input)
{
	const char *value = value_of(input, form->first_turn_key);

	return value && strncmp(value, "false", 5) == 0;
}

static bool has_own_profile(const char *input)
{
	const char *value = value_of(input, form->profile_key);

	return value && *value == '"' && strncmp(value, "\"default\"", 9) != 0;
}

/* Has some harness run a hook that was installed for another? */
static bool is_borrowed(const char *input)
{
	for (const struct notice_form *f = notice_forms; f->harness; f++)
		if (f != form &&
		    (value_of(input, f->known_by_key) ||
		     (f->known_by_variable && *variable(f->known_by_variable))))
			return true;
	return false;
}

static void find_state_dir(void)
{
	const char *state = variable("XDG_STATE_HOME");
	char usual[PATH_MAX];

	snprintf(usual, sizeof(usual), "%s%s/skilltrail",
		 *state == '/' ? state : variable("HOME"),
		 *state == '/' ? "" : "/.local/state");
	snprintf(state_dir, sizeof(state_dir), "%s%s", usual,
		 machine_suffix(usual).s);
}

static int open_state(const char *below)
{
	char path[2 * PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", state_dir, below);
	return open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

static int connect_to_watcher(void)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int dir = open_state(""), fd;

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

/* One write, where it fits, so that the watcher is woken once. */
static bool send_all(struct iovec *parts, int count, long deadline)
{
	while (count && wait_for(watcher.fd, POLLOUT, deadline)) {
		ssize_t n = writev(watcher.fd, parts, count);

		if (n < 0)
			return false;
		for (; count && (size_t)n >= parts->iov_len; count--)
			n -= (ssize_t)parts++->iov_len;
		if (count) {
			parts->iov_base = (char *)parts->iov_base + n;
			parts->iov_len -= (size_t)n;
		}
	}
	return !count;
}

static void hang_up(struct responder *r)
{
	close(r->fd);
	r->fd = -1;
}

/* Closes the harness's descriptors, or the harness would wait for it to end. */
_Noreturn static void run_helper(int out)
{
	char path[PATH_MAX + 16] = "", *slash;
	int in = memfd_create("request", 0), null = open("/dev/null", O_WRONLY);

	if (in < 0 || pwrite(in, request, request_size, 0) < 0)
		_exit(1);
	dup2(in, STDIN_FILENO);
	dup2(out < 0 ? null : out, STDOUT_FILENO);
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

/* Leaves a helper to judge the remaining findings, for the next notice. */
static void judge_in_background(void)
{
	if (fork() != 0)
		return;
	setsid();
	setpriority(PRIO_PROCESS, 0, BACKGROUND_NICENESS);
	*request = *MODE_PREPARE;
	run_helper(-1);
}

static bool starts(const char *text, const char *start)
{
	return strncmp(text, start, strlen(start)) == 0;
}

/* The last complete line of the reply, if that is an answer; else NULL. */
static char *answer_of(struct responder *r)
{
	char *end = strrchr(r->reply, '\n'), *line;

	if (!end)
		return NULL;
	line = memrchr(r->reply, '\n', (size_t)(end - r->reply));
	line = line ? line + 1 : r->reply + (*r->reply == ' ');
	if (gate ? starts(line, "{}\n") || strstr(line, "\"" DENIAL_REASON)
		 : starts(line, USER) && strstr(line, TOLD))
		return line;
	return NULL;
}

/* The watcher's reply ends at a newline, and the helper's when it exits. */
static void receive(struct responder *r)
{
	ssize_t n =
		read(r->fd, r->reply + r->size, sizeof(r->reply) - 1 - r->size);

	r->size += n > 0 ? (size_t)n : 0;
	if (n <= 0 || (r == &watcher && strchr(r->reply, '\n')))
		hang_up(r);
}

static char *final_answer(struct responder *r)
{
	return r->fd < 0 ? answer_of(r) : NULL;
}

/* Waits for the watcher's answer, or with `either`, the helper's too. */
static char *await_answer(long deadline, bool either)
{
	for (;;) {
		struct pollfd ready[] = {
			{ .fd = watcher.fd, .events = POLLIN },
			{ .fd = helper.fd, .events = POLLIN }
		};
		bool composing = *watcher.reply == ' ' && watcher.fd >= 0 &&
				 now() - started < NOTICE_WAIT_MAX;
		long left = started + (composing ? NOTICE_WAIT_MAX : deadline) -
			    now();
		char *answer = final_answer(&watcher);

		if (!answer && either && !composing)
			answer = final_answer(&helper);
		if (answer || (watcher.fd < 0 && (!either || helper.fd < 0)))
			return answer;
		if (!composing && left <= 0)
			return NULL;
		if (poll(ready, 2, left > 0 ? (int)left : 0) < 0)
			return NULL;
		if (ready[0].revents)
			receive(&watcher);
		if (ready[1].revents)
			receive(&helper);
	}
}

static void send_request(long deadline)
{
	char header[64];
	struct iovec parts[] = { { header, 0 }, { request, request_size } };

	snprintf(header, sizeof(header), "{\"do\":\"%s\",\"bytes\":%zu}\n",
		 gate ? "gate" : "notice", request_size);
	parts->iov_len = strlen(header);
	if (!send_all(parts, 2, deadline))
		hang_up(&watcher);
}

/*
 * Starts the helper after `head_start` milliseconds, so that it is ready when
 * the watcher has had its `wait`. Returns the answer, or NULL.
 */
static char *ask(long head_start, long wait)
{
	long began = now() - started;
	char *answer;
	pid_t pid = -1;
	int out[2];

	if (watcher.fd >= 0) {
		send_request(began + wait);
		if ((answer = await_answer(began + head_start, false)))
			return answer;
		if (!gate)
			*request = *MODE_BEHIND;
	}
	if (pipe(out) == 0) {
		if ((pid = fork()) == 0)
			run_helper(out[1]);
		close(out[1]);
		helper.fd = out[0];
	}
	if (!(answer = await_answer(began + wait, false)))
		answer = await_answer(REPLY_DEADLINE, true);
	if (pid > 0) {
		kill(pid, SIGKILL);
		waitpid(pid, NULL, 0);
	}
	return answer ? answer : answer_of(&helper);
}

static bool is_late(const char *answer)
{
	return strstr(answer, LATE "true");
}

/* A new project's first session should hear of what it is about to load. */
static char *ask_again(const char *first, long wait)
{
	static char best[sizeof(watcher.reply)];
	long deadline = AGAIN_WAITS * wait;
	const char *answer = first;

	deadline = deadline < NOTICE_WAIT_MAX ? deadline : NOTICE_WAIT_MAX;
	*request = *MODE_USUAL;
	while (answer) {
		memcpy(best, answer, strlen(answer) + 1);
		if (!is_late(best) || now() - started + AGAIN_AFTER >= deadline)
			break;
		poll(NULL, 0, AGAIN_AFTER);
		if (watcher.fd >= 0)
			hang_up(&watcher);
		memset(watcher.reply, 0, watcher.size);
		watcher.size = 0;
		if ((watcher.fd = connect_to_watcher()) < 0)
			break;
		send_request(deadline);
		answer = await_answer(deadline, false);
	}
	return best;
}

/* The texts are JSON strings, with quotes. False if printing failed. */
static bool print_notice(const char *user, const char *model)
{
	bool for_model = strcmp(model, EMPTY) != 0;

	if (strcmp(user, EMPTY) == 0)
		return true;
	if (form->model_key)
		printf("{\"%s\":%s}\n", form->model_key,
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
	return fflush(stdout) == 0 && !ferror(stdout);
}

/*
 * A plain rename over a file makes ext4 write the new one out first, which
 * takes longer than all the rest. If a crash empties it, some news is told
 * again.
 */
static void replace_file(int dir, const char *name, const char *data,
			 size_t size)
{
	char temporary[NAME_MAX];
	bool written;
	int fd;

	snprintf(temporary, sizeof(temporary), "%.64s.%d", name, (int)getpid());
	fd = openat(dir, temporary, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC,
		    0600);
	if (fd < 0)
		return;
	written = write(fd, data, size) == (ssize_t)size;
	if (close(fd) == 0 && written &&
	    renameat2(dir, temporary, dir, name, RENAME_EXCHANGE) < 0)
		renameat(dir, temporary, dir, name);
	unlinkat(dir, temporary, 0);
}

/* Writes out each "FILE":{...} of the list. A file's name is hexadecimal. */
static void save_shown(char *at)
{
	int dir = *at == '"' ? open_state("told") : -1;

	while (dir >= 0 && *at == '"') {
		char *name = at + 1,
		     *data = name + strspn(name, "0123456789abcdef");
		struct nesting nesting = { 0 };

		if (!starts(data, "\":{"))
			break;
		*data = '\0';
		data += 2;
		for (at = data; *at && !ends_object(&nesting, *at++);)
			continue;
		replace_file(dir, name, data, (size_t)(at - data));
		at += *at == ',';
	}
	if (dir >= 0)
		close(dir);
}

static void show_notice(long wait)
{
	bool watched = watcher.fd >= 0;
	bool alone = !watched && *request != *MODE_ASIDE;
	char *answer = ask(wait / 5, wait), *model, *late, *told;
	bool leaves_work;

	if (watched && answer && is_late(answer))
		answer = ask_again(answer, wait);
	/* A watcher judges for itself, and would have to wait for a helper. */
	leaves_work = alone && answer && is_late(answer);
	model = answer ? strstr(answer, MODEL) : NULL;
	late = model ? strstr(model, LATE) : NULL;
	told = late ? strstr(late, TOLD) : NULL;
	if (!told) {
		print_notice("\"skilltrail: skills could not be checked; "
			     "'skilltrail reach' says why\"",
			     EMPTY);
		return;
	}
	*model = *late = '\0';
	if (!print_notice(answer + strlen(USER), model + strlen(MODEL)))
		return;
	save_shown(told + strlen(TOLD));
	if (leaves_work)
		judge_in_background();
}

/*
 * Our own failure must not block the agent's every call, so it only warns. A
 * harness that has borrowed the hook may take silence for a failure.
 */
static void show_verdict(const char *answer, bool borrowed)
{
	if (!answer)
		puts("{\"systemMessage\":\"skilltrail: "
		     "this was not checked for revoked skills; "
		     "see 'skilltrail status'\"}");
	else if (borrowed || !starts(answer, "{}\n"))
		fwrite(answer, 1, strcspn(answer, "\n") + 1, stdout);
	fflush(stdout);
}

static long notice_wait(void)
{
	const char *text = variable("SKILLTRAIL_WAIT");
	char *end;
	long wait = strtol(text, &end, 10);

	if (end == text || *end || wait < 0)
		return NOTICE_WAIT;
	return wait < NOTICE_WAIT_MAX ? wait : NOTICE_WAIT_MAX;
}

static void give_up(int signal)
{
	(void)signal;
	_exit(0);
}

int main(int argc, char **argv)
{
	const char *disable = variable("SKILLTRAIL_DISABLE"), *input;
	const char *home = variable("HOME");
	char cwd[PATH_MAX];
	long wait = notice_wait();
	bool whole;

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
	/* With stdout closed, the next file opened would get our output. */
	if (fcntl(STDOUT_FILENO, F_GETFD) < 0)
		return 0;
	started = now();
	signal(SIGPIPE, SIG_IGN);
	signal(SIGALRM, give_up);
	alarm(LAST_RESORT_SECONDS);
	if (!gate) {
		add_field(MODE_USUAL RUN_ATTENDED);
		add_field(argv[1]);
	}
	add_field(getcwd(cwd, sizeof(cwd)) ? cwd : "/");
	if (!gate) {
		add_field(variable("SKILLTRAIL_ROUTES"));
		add_field(variable("SKILLTRAIL_INTERVAL"));
	}
	while (form->harness && strcmp(form->harness, argv[1]) != 0)
		form++;
	input = request + request_size;
	whole = read_input();
	/* A notice holds one harness's verdicts, and is given only once. */
	if (!gate && (is_later_turn(input) || is_borrowed(input)))
		return 0;
	if (!gate && is_headless(&form->headless, input))
		request[1] = *RUN_HEADLESS;
	find_state_dir();
	if (gate && *home == '/' &&
	    (gate_stamp_allows(state_dir) ||
	     (whole && screen_passes(input, request, home)))) {
		show_verdict("{}\n", is_borrowed(input));
		return 0;
	}
	watcher.fd = connect_to_watcher();
	helper.fd = -1;
	/* Only the helper has the variables that lead to that profile. */
	if (!gate && watcher.fd >= 0 && has_own_profile(input)) {
		hang_up(&watcher);
		*request = *MODE_ASIDE;
	}
	if (gate)
		show_verdict(whole ? ask(GATE_WAIT, GATE_WAIT) : NULL,
			     is_borrowed(input));
	else
		show_notice(wait);
	return 0;
}

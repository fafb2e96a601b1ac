/*
 * shell_describe() leaves out what it cannot work out. Here that would let a
 * command through, so this file reads a small part of the language, strictly.
 */
#include "scanner/shell/cleanup.h"

#include "scanner/base/path.h"

#define PLAIN_BYTES "-_./~@%+=:,^*"

/* Programs that print no file, whatever their options. */
#define HARMLESS "rm rmdir unlink ls pwd echo true"

/* No option here prints a change, reads a file or runs a program. */
#define GIT_COMMANDS \
	"add checkout clean commit ls-files reset restore rm status switch"
#define GIT_LETTERS "AabdfnqrsuxSW"
#define GIT_OPTIONS                                                            \
	"-- --all --amend --cached --dry-run --force --hard --ignore-unmatch " \
	"--message --no-edit --no-verify --ours --porcelain --quiet --short "  \
	"--signoff --source --staged --theirs --worktree"

/* Our own commands that do not print the skill that they are given. */
#define OWN_COMMANDS \
	"attest descendants log resolve restore revoke sync uses waive"

/* Each `cd` may double the folders that a command could run in. */
#define FOLDERS_MAX 64

/* Takes `text` off the front, if it is there. */
static bool take(struct span *rest, const char *text)
{
	bool there = span_starts(*rest, text);

	if (there)
		*rest = span_skip(*rest, strlen(text));
	return there;
}

static bool take_home(struct span *rest, struct buf *word)
{
	if (!take(rest, "$HOME/") && !take(rest, "${HOME}/"))
		return false;
	buf_adds(word, "~/");
	return true;
}

/* Agents give a commit's message as "$(cat <<'EOF' ... EOF )". */
static bool take_message(struct span *rest, struct buf *word)
{
	struct span line, after = *rest;

	if (!take(&after, "$(cat <<'EOF'\n"))
		return false;
	while (span_cut(&after, '\n', &line) && !span_is(line, "EOF")) {
		if (span_starts(line, "EOF"))
			return false;
		buf_add(word, line);
		buf_addc(word, '\n');
	}
	*rest = span_trim(after);
	return take(rest, ")");
}

/* Reads on to the closing quote. */
static bool take_quoted(struct span *rest, char quote, struct buf *word)
{
	while (rest->n && *rest->p != quote) {
		if (quote == '"' && is_one_of(*rest->p, "$`\\")) {
			if (!take_home(rest, word) && !take_message(rest, word))
				return false;
			continue;
		}
		buf_addc(word, *rest->p);
		*rest = span_skip(*rest, 1);
	}
	return take(rest, quote == '"' ? "\"" : "'");
}

static bool take_word(struct span *rest, struct strings *words)
{
	struct buf word = { 0 };
	size_t before = rest->n;
	bool sound = true;

	while (sound && rest->n) {
		struct span plain = span_word(*rest, PLAIN_BYTES);

		buf_add(&word, plain);
		*rest = span_skip(*rest, plain.n);
		if (take(rest, "'"))
			sound = take_quoted(rest, '\'', &word);
		else if (take(rest, "\""))
			sound = take_quoted(rest, '"', &word);
		else if (!take_home(rest, &word))
			break;
	}
	PUSH(*words, xstrdup(buf_str(&word)));
	buf_release(&word);
	return sound && rest->n < before;
}

/* Reads one command's words, and what ends it. */
static bool take_command(struct span *rest, struct strings *words)
{
	while (rest->n && !take(rest, "&&") && !take(rest, "||") &&
	       !take(rest, ";") && !take(rest, "\n"))
		if (!take(rest, " 2>&1") && !take(rest, " 2>/dev/null") &&
		    !take(rest, " ") && !take(rest, "\t") &&
		    !take_word(rest, words))
			return false;
	return true;
}

static bool is_git_option(const char *word)
{
	size_t letters = strspn(word + 1, GIT_LETTERS);

	if (word[1] == '-')
		return span_in((struct span){ word, strcspn(word, "=") },
			       GIT_OPTIONS);
	return !word[1 + letters] || word[1 + letters] == 'm';
}

/* Any earlier `cd` may have failed, so `to` is followed from each folder. */
static bool enter(struct strings *folders, const char *cwd, const char *to)
{
	size_t before = folders->n;

	if (*to == '-' || strchr(to, '*') || before > FOLDERS_MAX)
		return false;
	for (size_t i = 0; i <= before; i++) {
		char *dir = path_absolute(i ? folders->v[i - 1] : cwd, to);

		if (!dir)
			return false;
		strings_add_once(folders, dir);
		free(dir);
	}
	return true;
}

static bool git_cleans_up(const struct strings *words, const char *cwd,
			  struct strings *folders)
{
	size_t i = 1;

	if (words->n > 2 && str_eq(words->v[1], "-C")) {
		if (!enter(folders, cwd, words->v[2]))
			return false;
		i = 3;
	}
	if (i == words->n || !str_in(words->v[i], GIT_COMMANDS))
		return false;
	/* A pattern could match a file that is named like an option. */
	while (++i < words->n)
		if (*words->v[i] == '*' ||
		    (*words->v[i] == '-' && !is_git_option(words->v[i])))
			return false;
	return true;
}

static bool cleans_up(const struct strings *words, const char *cwd,
		      struct strings *folders)
{
	const char *program = words->v[0];

	if (str_eq(program, "cd"))
		return words->n == 2 && enter(folders, cwd, words->v[1]);
	if (str_eq(program, "git"))
		return git_cleans_up(words, cwd, folders);
	if (!str_eq(program, "skilltrail"))
		return str_in(program, HARMLESS);
	EACH (word, *words)
		if (span_starts(span_of(*word), "--test"))
			return false;
	return words->n > 1 && str_in(words->v[1], OWN_COMMANDS);
}

bool shell_only_cleans_up(const char *cwd, struct span line,
			  struct strings *folders)
{
	bool only = line.n && !memchr(line.p, '\0', line.n);

	while (only && line.n) {
		struct strings words = { 0 };

		only = take_command(&line, &words) &&
		       (!words.n || cleans_up(&words, cwd, folders));
		strings_release(&words);
	}
	return only;
}

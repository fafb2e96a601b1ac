/* The words and operators of a shell command. Nothing is ever run. */
#ifndef SHELL_LEXER_H
#define SHELL_LEXER_H

#include "scanner/base/table.h"
#include "scanner/shell/flow.h"

/* In a word's text, stands for what only running the command would tell. */
#define WORD_UNKNOWN '\001'
/* Stands for white space from an unquoted variable, which parts arguments. */
#define WORD_SPLIT '\002'

#define SHELL_DEPTH_MAX 24

struct shell_word {
	struct buf text;	   /* without quotes, variables filled in */
	VEC(struct span) commands; /* the $(...) in it, borrowed */
	struct flow flow;	   /* the sources of its variables' values */
	bool quoted;
};

void shell_word_release(struct shell_word *w);

enum token {
	TOKEN_END,
	TOKEN_WORD,
	TOKEN_PIPE,
	TOKEN_NEXT,   /* ; & && || or a newline */
	TOKEN_BRANCH, /* the ;; of a case */
	TOKEN_OPEN,
	TOKEN_CLOSE,
	/* Redirections, each with its word: */
	TOKEN_READ,
	TOKEN_HERE, /* the word is the document */
	TOKEN_WRITE,
	TOKEN_APPEND,
	TOKEN_OTHER, /* a redirection of any other descriptor */
};

struct lexer {
	struct span rest;
	const struct table *variables; /* of struct shell_word */
	size_t *budget; /* bytes of work left, shared by nested lexers */
	bool *cut;	/* set when a limit makes the lexer skip something */
	int depth;
	const char *after_documents; /* where the next line really starts */
	enum token token;
	struct shell_word word;
};

/* Takes from the budget. Returns false once the budget is spent. */
bool lexer_spend(struct lexer *l, size_t bytes);

/*
 * Moves to the next token, or to TOKEN_END if the budget is spent. The caller
 * releases `word` after the last token.
 */
void lexer_next(struct lexer *l);

/* Is the token one of these words, without quotes? */
bool lexer_at(const struct lexer *l, const char *keywords);

#endif

/* The words and operators of a shell command. Nothing is ever run. */
#ifndef SESSION_LEXER_H
#define SESSION_LEXER_H

#include "scanner/base/buf.h"
#include "scanner/base/table.h"

/* In a word's text: something that only running it would tell. */
#define WORD_UNKNOWN '\001'
/* And the variable of a for loop, whose values are in `choices`. */
#define WORD_CHOICE '\002'

#define SHELL_DEPTH_MAX 24

struct shell_word {
	struct buf text;	   /* without quotes, variables filled in */
	VEC(struct span) commands; /* the $(...) in it, borrowed */
	struct strings choices;
	bool quoted;
};

void shell_word_release(struct shell_word *w);

enum token {
	TOKEN_END,
	TOKEN_WORD,
	TOKEN_PIPE,
	TOKEN_NEXT, /* ; & && || or a newline */
	TOKEN_OPEN,
	TOKEN_CLOSE,
	/* Redirections, each with its word: */
	TOKEN_READ,
	TOKEN_HERE, /* the word is the document */
	TOKEN_WRITE,
	TOKEN_APPEND,
	TOKEN_OTHER, /* of any other descriptor */
};

struct lexer {
	struct span rest;
	const struct table *variables; /* of struct shell_word */
	int depth;
	const char *after_documents; /* where the next line really starts */
	enum token token;
	struct shell_word word;
};

/* Moves to the next token. Release the word after the last. */
void lexer_next(struct lexer *l);

#endif

#include "scanner/shell/fetch.h"

#include "scanner/base/path.h"
#include "scanner/shell/lexer.h"
#include "scanner/text/url.h"

const struct option_syntax curl_syntax = {
	.valued = "A b c C d D e E F H K m o P Q r t T u U w x X y Y z cookie "
		  "data data-raw data-binary data-urlencode form header json "
		  "max-time connect-timeout retry output output-dir proxy "
		  "preproxy doh-url referer request url user proxy-user "
		  "oauth2-bearer user-agent write-out",
	.flags = "silent show-error fail fail-with-body location compressed "
		 "insecure include head get verbose globoff create-dirs "
		 "remote-name remote-name-all progress-bar http1.1 http2 "
		 "tlsv1.2 ipv4 netrc retry-all-errors",
};

const struct option_syntax wget_syntax = {
	.valued = "a A B D e i I l n o O P Q R t T U w X output-document "
		  "directory-prefix header user password http-user "
		  "http-password post-data referer user-agent timeout tries",
	.flags = "quiet verbose continue timestamping recursive mirror spider "
		 "show-progress server-response content-disposition",
};

static bool starts_like_host(const char *word)
{
	return span_starts(span_of(word), "localhost") ||
	       (is_alnum(word[0]) && !strpbrk(word, " \n") &&
		strcspn(word, ".") < strcspn(word, "/="));
}

void fetch_add_page(struct flow *flow, const char *word)
{
	char *url;

	if (span_starts(span_of(word), "file://")) {
		flow_add_file(flow, NULL, word + strlen("file://"));
		return;
	}
	if (!url_is(word) && !starts_like_host(word))
		return;
	url = xformat("%s%s", url_is(word) ? "" : "http://", word);
	for (char *at = url; *at; at++)
		if (*at == WORD_UNKNOWN)
			*at = '*';
	inputs_add(&flow->inputs, SOURCE_WEB, url);
	free(url);
}

static void find_pages(const struct shell_command *c,
		       const struct option_syntax *syntax, struct flow *pages)
{
	bool schemes = false;

	/* Beside a whole URL, a bare word is more likely a mistake. */
	EACH (word, c->operands)
		schemes = schemes || url_is(*word);
	EACH (word, c->operands)
		if (!schemes || url_is(*word))
			fetch_add_page(pages, *word);
	EACH (o, c->options)
		if (o->value && span_is(o->name, "url"))
			fetch_add_page(pages, o->value);
	/* An option that we do not know may have had no value after all. */
	EACH (o, c->options)
		if (!pages->inputs.n && o->value && url_is(o->value) &&
		    !span_in(o->name, syntax->valued))
			fetch_add_page(pages, o->value);
	if (!pages->inputs.n)
		command_as_source(c, &pages->inputs);
}

/* Without a name, the file gets the last part of the URL's path. */
static void save(struct shell_command *c, struct input *page,
		 const char *folder, const char *name)
{
	struct flow one = { .inputs = { page, 1, 1 } };
	char *url = xformat("%.*s", (int)strcspn(page->locator, "?#"),
			    page->locator);
	char *path;

	if (!name)
		name = page->kind == SOURCE_TOOL ? "*" : path_base(url);
	path = path_join(folder && *name != '/' ? folder : "", name);
	if (str_in(name, "- /dev/stdout"))
		flow_add(&c->out, &one);
	else
		flow_write(&one, c->action, c->cwd, path, true);
	free(path);
	free(url);
}

/* Each -o or -O goes with one URL, in order. The rest are printed. */
void fetch_curl(struct shell_command *c)
{
	const char *folder = command_option(c, "output-dir");
	const char *rest = command_option(c, "remote-name-all") ? NULL : "-";
	struct flow pages = { 0 };
	size_t i = 0;

	find_pages(c, &curl_syntax, &pages);
	EACH (o, c->options)
		if (i < pages.inputs.n &&
		    span_in(o->name, "o output O remote-name"))
			save(c, &pages.inputs.v[i++], folder, o->value);
	while (i < pages.inputs.n)
		save(c, &pages.inputs.v[i++], folder, rest);
	flow_release(&pages);
}

void fetch_wget(struct shell_command *c)
{
	const char *file = command_option(c, "O output-document");
	const char *folder = command_option(c, "P directory-prefix");
	struct flow pages = { 0 };

	find_pages(c, &wget_syntax, &pages);
	EACH (page, pages.inputs)
		save(c, page, file ? NULL : folder, file);
	flow_release(&pages);
}

#include "agent/serve/files.h"

#include "agent/serve/routes.h"
#include "scanner/base/path.h"
#include "scanner/base/rules.h"

#define OPENAPI "openapi.json"

/* Made by scripts/embed.sh. The last has no name. */
extern const struct rule_file builtin_pages[];

static const char *media_type(const char *name)
{
	static const char *const types[][2] = {
		{ ".html", "text/html; charset=utf-8" },
		{ ".js", "text/javascript; charset=utf-8" },
		{ ".css", "text/css; charset=utf-8" },
		{ ".svg", "image/svg+xml" },
		{ ".json", "application/json" },
	};

	for (size_t i = 0; i < LEN(types); i++)
		if (span_ends(span_of(name), types[i][0]))
			return types[i][1];
	return "application/octet-stream";
}

const char *files_find(const char *path, struct span *content)
{
	const char *name = str_eq(path, "/")	       ? "index.html"
			   : str_eq(path, API OPENAPI) ? OPENAPI
						       : path + (*path == '/');

	for (const struct rule_file *f = builtin_pages; f->name; f++)
		if (str_eq(path_base(f->name), name)) {
			*content = (struct span){ (const char *)f->bytes,
						  f->size };
			return media_type(name);
		}
	return NULL;
}

#include "scanner/git/blob_id.h"

#include <openssl/evp.h>

/* The hash covers a header with the size, and then the bytes. */
static void add_id(json_object *ids, struct span content)
{
	char *header = xformat("blob %zu", content.n);
	unsigned char hash[EVP_MAX_MD_SIZE];
	EVP_MD_CTX *md = EVP_MD_CTX_new();
	struct buf hex = { 0 };
	unsigned size;

	if (md && EVP_DigestInit_ex(md, EVP_sha1(), NULL) &&
	    EVP_DigestUpdate(md, header, strlen(header) + 1) &&
	    EVP_DigestUpdate(md, content.p, content.n) &&
	    EVP_DigestFinal_ex(md, hash, &size)) {
		for (unsigned i = 0; i < size; i++)
			buf_addf(&hex, "%02x", hash[i]);
		json_add_str(ids, hex.p);
	}
	buf_release(&hex);
	EVP_MD_CTX_free(md);
	free(header);
}

void git_add_with_lf(struct buf *out, struct span text)
{
	struct span line;

	while (span_line(&text, &line)) {
		bool crlf = span_ends(line, "\r\n");

		buf_add(out, crlf ? span_take(line, line.n - 2) : line);
		if (crlf)
			buf_addc(out, '\n');
	}
}

json_object *git_blob_ids(struct span content)
{
	json_object *ids = json_object_new_array();
	struct buf converted = { 0 };

	add_id(ids, content);
	if (span_has(content, "\r\n")) {
		git_add_with_lf(&converted, content);
		add_id(ids, buf_span(&converted));
	}
	buf_release(&converted);
	return ids;
}

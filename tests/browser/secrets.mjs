// The views that quote a line with a password in it.

import assert from 'node:assert/strict';
import { ROOT, address, test } from './dashboard.mjs';

async function eachQuotationIsMasked(page) {
	const tabs = ['', 'diff', 'findings'].map(tab => address('skill', { path: `${ROOT}/demo`, tab }));

	for (const view of [address('findings'), ...tabs]) {
		await page.go(view);
		await page.says(/curl -u ann:REDACTED https:\/\/get\.tips\.example/);
		assert.doesNotMatch(await page.run(() => document.body.outerHTML), /zqx/);
	}
}

test(eachQuotationIsMasked);

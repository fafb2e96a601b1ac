# shellcheck shell=bash
# A plugin of Claude Code, with a folder in CACHE for each version.

CACHE=$HOME/.claude/plugins/cache/shop/kit

# usage: use_plugin VERSION
use_plugin() {
	jq -n --arg path "$CACHE/$1" --arg version "$1" \
		'{version: 2, plugins: {"kit@shop": [{scope: "user", installPath: $path, $version}]}}' \
		>~/.claude/plugins/installed_plugins.json
	echo '{"enabledPlugins":{"kit@shop":true}}' >~/.claude/settings.json
	run 0 sync
}

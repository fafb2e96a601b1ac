---
# The records in which installers say where skills came from. A user's own
# packs.yaml adds more, and those are tried first. When two records claim one
# skill, the first wins. PACK RULES in skilltrail-rules(5) explains the keys.
#
# A value is a template, or a list of which the first that fits is used. In a
# template, {a.b} is a field of the entry or of a file under `with`, and
# {a:2-3} is those parts of a field that has slashes. Names in capitals are:
#
#   DIR             the record's folder, or for `in_skill` the skill's
#   KEY, SLUG       the entry's key, and that key as a folder's name
#   PLUGIN, MARKET  the halves of a key PLUGIN@MARKET
#   FOLDER, VERSION the pack's folder, and the last part of its path
#   WRITTEN         the time of the file that `written` names
records:
  # Checked against Claude Code 2.1.358.
  - installer: claude-code
    file: ${CLAUDE_CONFIG_DIR:-~/.claude}/plugins/installed_plugins.json
    entries: plugins
    with:
      known:
        file: "{DIR}/known_marketplaces.json"
        entry: "{MARKET}"
      listed:
        file:
          - "{known.installLocation}/.claude-plugin/marketplace.json"
          - "{DIR}/marketplaces/{MARKET}/.claude-plugin/marketplace.json"
        entries: plugins
        entry: "{PLUGIN}"
    name: ["{PLUGIN}", "{KEY}"]
    market: "{MARKET}"
    scope: ["{scope} {projectPath}", "{scope}"]
    # A plugin of a local marketplace is read where it lies.
    folder:
      - when: known.source.source
        is: [directory, file]
        use: "{known.installLocation}/{listed.source}"
      - "{installPath}"
    only: {when: listed.source, is: [., ./], use: listed.skills}
    versions: "{DIR}/cache/{MARKET}/{PLUGIN}"
    upstream:
      - "{known.installLocation}/{listed.source}"
      - "{DIR}/marketplaces/{MARKET}/{listed.source}"
    source:
      - "{listed.source.url}"
      - "{listed.source.repo}"
      - https://www.npmjs.com/package/{listed.source.package}
    market_source:
      - "{known.source.url}"
      - "{known.source.repo}"
      - "{known.source.path}"
    # The commit can be stale after an update, so the version comes first.
    revision:
      - {when: version, is: unknown, use: "{gitCommitSha}"}
      - "{version}"
      - "{VERSION}"
    commit: "{gitCommitSha}"
    stamp: ["{lastUpdated}{gitCommitSha}", "{lastUpdated}", "{gitCommitSha}"]

  # A plugin of a local marketplace loads without having been installed.
  - installer: claude-code
    file: ${CLAUDE_CONFIG_DIR:-~/.claude}/settings.json
    entries: enabledPlugins
    with:
      installed:
        file: "{DIR}/plugins/installed_plugins.json"
        entries: plugins
        entry: "{KEY}"
      known:
        file: "{DIR}/plugins/known_marketplaces.json"
        entry: "{MARKET}"
      declared:
        file: "{DIR}/settings.json"
        entries: extraKnownMarketplaces
        entry: "{MARKET}"
      listed:
        file:
          - "{known.installLocation}/.claude-plugin/marketplace.json"
          - "{declared.source.path}/.claude-plugin/marketplace.json"
        entries: plugins
        entry: "{PLUGIN}"
    unless: installed
    name: "{PLUGIN}"
    market: "{MARKET}"
    folder:
      - when: known.source.source
        is: [directory, file]
        use: "{known.installLocation}/{listed.source}"
      - when: declared.source.source
        is: directory
        use: "{declared.source.path}/{listed.source}"
    only: {when: listed.source, is: [., ./], use: listed.skills}
    market_source: ["{known.source.path}", "{declared.source.path}"]
    revision: "{listed.version}"

  # Checked against Codex 0.177.3. An update does not touch config.toml.
  - installer: codex
    file: ${CODEX_HOME:-~/.codex}/config.toml
    entries: plugins
    with:
      known:
        file: "{DIR}/config.toml"
        entries: marketplaces
        entry: "{MARKET}"
      clone:
        file: "{DIR}/.tmp/marketplaces/{MARKET}/.codex-marketplace-install.json"
      listed:
        file:
          - "{DIR}/.tmp/marketplaces/{MARKET}/.agents/plugins/marketplace.json"
          - "{DIR}/.tmp/marketplaces/{MARKET}/.claude-plugin/marketplace.json"
          - "{known.source}/.agents/plugins/marketplace.json"
          - "{known.source}/.claude-plugin/marketplace.json"
        entries: plugins
        entry: "{PLUGIN}"
    name: "{PLUGIN}"
    market: "{MARKET}"
    folder: "{DIR}/plugins/cache/{MARKET}/{PLUGIN}/*"
    versions: "{DIR}/plugins/cache/{MARKET}/{PLUGIN}"
    upstream:
      - when: listed.source.source
        is: local
        use: "{DIR}/.tmp/marketplaces/{MARKET}/{listed.source.path}"
      - when: listed.source.source
        is: local
        use: "{known.source}/{listed.source.path}"
      - "{DIR}/.tmp/marketplaces/{MARKET}/{listed.source}"
      - "{known.source}/{listed.source}"
    written:
      - "{FOLDER}/.codex-plugin/plugin.json"
      - "{FOLDER}/.claude-plugin/plugin.json"
    source: ["{listed.source.url}", "{listed.source.repo}"]
    market_source: ["{known.source}", "{clone.source}"]
    revision: "{VERSION}"
    stamp: "{WRITTEN}"

  - installer: gemini
    file: "${GEMINI_CLI_HOME:-~}/.gemini/extensions/*/\
      .gemini-extension-install.json"
    with:
      manifest:
        file:
          - {when: type, is: link, use: "{source}/gemini-extension.json"}
          - "{DIR}/gemini-extension.json"
    name: ["{manifest.name}", "{VERSION}"]
    folder: [{when: type, is: link, use: "{source}"}, "{DIR}"]
    written: "{DIR}/.gemini-extension-install.json"
    source: "{source}"
    revision: ["{releaseTag}", "{manifest.version}", "{ref}"]
    stamp: "{WRITTEN}"

  - installer: qwen
    file: ${QWEN_HOME:-~/.qwen}/extensions/*/.qwen-extension-install.json
    with:
      manifest:
        file:
          - {when: type, is: link, use: "{source}/qwen-extension.json"}
          - "{DIR}/qwen-extension.json"
    name: ["{manifest.name}", "{VERSION}"]
    folder: [{when: type, is: link, use: "{source}"}, "{DIR}"]
    written: "{DIR}/.qwen-extension-install.json"
    source: "{source}"
    revision: ["{releaseTag}", "{manifest.version}", "{ref}"]
    stamp: "{WRITTEN}"

  # Checked against skills 1.7.4. With one agent, or with --copy, it copies a
  # skill into each agent's own folder. It records no local source for a user.
  - installer: skills
    file:
      - ${XDG_STATE_HOME:-~/.local/state}/skills/.skill-lock.json
      - ~/.agents/.skill-lock.json
    entries: skills
    skill:
      - ~/.agents/skills/{KEY}
      - ~/.agents/skills/{SLUG}
      - ${CLAUDE_CONFIG_DIR:-~/.claude}/skills/{SLUG}
      - ${CODEX_HOME:-~/.codex}/skills/{SLUG}
      - ${HERMES_HOME:-~/.hermes}/skills/{SLUG}
      - ~/.*/skills/{SLUG}
      - ~/.*/*/skills/{SLUG}
    source: ["{sourceBaseUrl}", "{sourceUrl}", "{source}"]
    hash: ["{skillFolderHash}", "{wellKnownDigest}"]
    ref: "{ref}"
    stamp: "{updatedAt}"

  - installer: skills
    in_project: skills-lock.json
    entries: skills
    skill:
      - "{DIR}/.agents/skills/{KEY}"
      - "{DIR}/.agents/skills/{SLUG}"
      - "{DIR}/.claude/skills/{SLUG}"
      - "{DIR}/.*/skills/{SLUG}"
      - "{DIR}/skills/{SLUG}"
    source:
      - when: sourceType
        is: node_modules
        use: https://www.npmjs.com/package/{source}
      - "{sourceUrl}"
      - "{source}"
    revision: "{version}"
    hash: "{computedHash}"
    ref: "{ref}"

  - installer: hermes
    file:
      - ${HERMES_HOME:-~/.hermes}/skills/.hub/lock.json
      - ${HERMES_HOME:-~/.hermes}/profiles/*/skills/.hub/lock.json
    entries: installed
    skill: ["{DIR}/../{install_path}", "{DIR}/../{KEY}"]
    name:
      - {when: source, is: official, use: official}
      - {when: source, is: [clawhub, lobehub], use: "{KEY}"}
    source:
      - when: "identifier:1"
        is: [skills-sh, skills.sh]
        use: https://github.com/{identifier:2-3}
      - when: source
        is: official
        use: https://github.com/NousResearch/hermes-agent
      - {when: source, is: clawhub, use: "https://clawhub.ai/{KEY}"}
      - {when: source, is: lobehub, use: "https://lobehub.com/agent/{KEY}"}
      - {when: source, is: well-known, use: "https://{identifier:3}"}
      - {when: "identifier:1", is: ["https:", "http:"], use: "{identifier}"}
      - https://github.com/{identifier:1-2}
    hash: "{content_hash}"
    stamp: "{updated_at}"

  - installer: clawhub
    in_skill: [.clawhub/origin.json, .clawdhub/origin.json]
    name: "{slug}"
    source: ["{registry}/{ownerHandle}/{slug}", "{registry}/{slug}"]
    market_source: "{registry}"
    also: ["{sourceUrl}", "{registry}/{slug}", "{registry}/skills/{slug}"]
    revision: "{installedVersion}"
    stamp: "{installedAt}"

  - installer: clawhub
    in_project: [.clawhub/lock.json, .clawdhub/lock.json]
    entries: skills
    skill: "{DIR}/skills/{KEY}"
    name: "{KEY}"
    source:
      - "{registry}/{ownerHandle}/{KEY}"
      - "{registry}/{KEY}"
      - https://clawhub.ai/{KEY}
    market_source: ["{registry}", "https://clawhub.ai"]
    also: ["{sourceUrl}", "{registry}/{KEY}", "{registry}/skills/{KEY}"]
    revision: "{version}"
    stamp: "{installedAt}"

  - installer: openclaw
    in_skill: .openclaw/source-origin.json
    source: ["{git.url}", "{spec}"]
    hash: "{git.commit}"
    commit: "{git.commit}"
    ref: "{git.ref}"
    stamp: "{installedAt}"

  - installer: gh
    in_skill: SKILL.md
    source:
      - https://github.com/{metadata.github-owner}/{metadata.github-repo}
      - "{metadata.github-repo}"
      - "{metadata.local-path}"
    hash: ["{metadata.github-tree-sha}", "{metadata.github-sha}"]
    commit: "{metadata.github-sha}"
    ref: "{metadata.github-ref}"

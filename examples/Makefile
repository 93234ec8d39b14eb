# Packs a project, checks a budget and asks an agent, but only when the content has changed.
# Copy it into a project, and set these.
SOURCES = src
RULES = AGENTS.md
BUDGET = 100000
AGENT = claude --append-system-prompt {rules} -p 'Review this project: {}'

review.md: context.md rules.sha256
	ctx-tokens --max $(BUDGET) context.md $(RULES)
	ctx-launch -c context.md -c rules=$(RULES) -- $(AGENT) </dev/null >$@

# context.d lists the files and directories. Both outputs keep their time stamps while their bytes
# are the same, so touching a file does not start a paid run.
context.md:
	ctx-pack $(SOURCES) -o $@ --depfile context.d

rules.sha256: $(RULES)
	ctx-hash --stamp $@ $(RULES)

-include context.d
.DELETE_ON_ERROR:

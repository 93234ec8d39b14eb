# Packs a project, checks a budget and asks an agent, but only when something has changed.
# Copy it into a project, and set these.
SOURCES = src
RULES = AGENTS.md
BUDGET = 100000
ENCODING = claude
AGENT = claude --append-system-prompt {rules} -p 'Review this project: {}'

review.md: context.md .rules.sha256 .AGENT.sha256
	ctx-tokens --encoding $(ENCODING) --max $(BUDGET) context.md $(RULES)
	ctx-launch -c context.md -c rules=$(RULES) -- $(AGENT) </dev/null >$@

# context.d lists the files and directories. Each output below keeps its time stamp while its bytes
# are the same, so touching a file does not start a paid run.
context.md: .SOURCES.sha256
	ctx-pack $(SOURCES) --exclude review.md -o $@ --depfile context.d

.rules.sha256: $(RULES) FORCE
	@ctx-hash --stamp $@ $(RULES)

# make does not notice when a variable changes, so these files stand for their values.
.AGENT.sha256 .SOURCES.sha256: export VALUE = $($*)
.AGENT.sha256 .SOURCES.sha256: .%.sha256: FORCE
	@printenv VALUE | ctx-hash -o $@

-include context.d
.PHONY: FORCE
.DELETE_ON_ERROR:

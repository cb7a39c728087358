# Decides the most that an action may do. The broker enforces the answer.
package release

default ruling := {"effect": "deny", "reason": "no grant covers this action"}

ruling := {"effect": "deny", "reason": "publishing to the public registry is prohibited"} if prohibited

ruling := {"effect": effects[input.action.operation], "reason": "granted"} if {
	not prohibited
	granted
}

effects := {"read": "allow", "annotate": "ask_judge", "publish": "ask_person"}

prohibited if {
	input.action.operation != "read"
	input.action.registry != "internal"
}

granted if {
	some grant in input.grants
	grant.operation == input.action.operation
	grant.registry == input.action.registry
	grant["package"] == input.action["package"]
}

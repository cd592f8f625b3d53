# Teaches Argo CD to read a LangGraphPersistence's status. It is a patch, not a whole ConfigMap:
#   kubectl patch configmap argocd-cm -n argocd --patch-file health-check.yaml
data:
  resource.customizations.health.langgraph-persistence.dev_LangGraphPersistence: |
    local os = require("os")
    local status = obj.status or {}
    local conditions = {}
    for _, condition in ipairs(status.conditions or {}) do
      conditions[condition.type] = condition
    end
    local ready = conditions.Ready

    if ready == nil or status.observedGeneration ~= obj.metadata.generation then
      return {status = "Progressing", message = "Waiting for the operator"}
    elseif conditions.Stalled ~= nil then
      return {status = "Degraded", message = conditions.Stalled.message}
    elseif ready.status ~= "True" then
      -- A sync waits while a resource is Progressing, and so do all later commits. So a fault
      -- counts as Degraded after ten minutes, as for a Deployment.
      local working = ready.reason == "Progressing" or ready.reason == "DatabaseStarting"
        or ready.reason == "Restoring"
      -- Argo CD's os.date gives UTC only for the current time, so the arithmetic starts from that.
      local limit = os.date("%Y-%m-%dT%H:%M:%SZ", os.time(os.date("!*t")) - 600)
      if not working and (ready.lastTransitionTime or limit) < limit then
        return {status = "Degraded", message = ready.message}
      end
      return {status = "Progressing", message = ready.message}
    elseif obj.spec ~= nil and obj.spec.suspend == true then
      -- Not Suspended: a sync would wait for that to end, and never apply the commit that ends it.
      return {status = "Healthy", message = "Sweeps are suspended"}
    end
    return {status = "Healthy", message = ready.message}

# Health scripts as Argo CD keeps them. `kubectl skein convert -f` turns each into a ResourceInterpreter.
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
data:
  resource.customizations: |
    "*.example.com/*":
      health.lua: |
        local statuses = { lit = "Healthy", cracked = "Degraded", off = "Suspended" }
        local flame = obj.status and obj.status.flame or "unseen"
        return { status = statuses[flame] or "Progressing", message = "the flame is " .. flame }
  resource.customizations.useOpenLibs.kitchen.example.com_Loaf: 'true'
  resource.customizations.health.kitchen.example.com_Loaf: |
    local minutes = tonumber(string.match(obj.status.timer, "^%d+"))
    if minutes == 0 then return { status = "Healthy" } end
    return { status = "Progressing", message = "it is still baking" }

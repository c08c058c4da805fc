MENUDESC = "Ocelli"

include $(SDKDIR)/tools/Sdk.mk

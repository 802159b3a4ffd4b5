<?xml version="1.0"?>
<!-- A wheel that has no shape, so nothing sees or touches it. Its angle tells the simulated time. -->
<robot name="saccadia_stopwatch">
  <link name="case">
    <inertial><mass value="1"/><inertia ixx="1" ixy="0" ixz="0" iyy="1" iyz="0" izz="1"/></inertial>
  </link>
  <link name="wheel">
    <inertial><mass value="1"/><inertia ixx="1" ixy="0" ixz="0" iyy="1" iyz="0" izz="1"/></inertial>
  </link>
  <joint name="seconds" type="continuous">
    <parent link="case"/><child link="wheel"/><axis xyz="0 0 1"/>
  </joint>
</robot>
